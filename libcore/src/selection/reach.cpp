#include "selection/reach.hpp"

#include <fmt/format.h>

#include <climits>
#include <set>

#include "base/text.hpp"
#include "selection/hier_steps.hpp"
#include "selection/names.hpp"
#include "selection/policy.hpp"

namespace colltool::selection {
namespace {

using rules::Condition;
using rules::Level;
using rules::Range;
using rules::Rule;
using RuleList = std::vector<const Rule*>;

struct TooManyConditions {};

// The groups of ranks that some rules cannot tell apart.
struct TeamClass {
  Range ranks, nodes, ranks_per_node;
  bool oversubscribed;

  // Its smallest and its largest, since total_bytes means another size on each, and its smallest with equal
  // nodes.
  std::array<TeamFacts, 3> ends(Level level) const {
    const auto with = [&](uint64_t count) {
      return TeamFacts{.level = level,
                       .ranks = static_cast<int>(count),
                       .nodes = static_cast<int>(nodes.min),
                       .most_ranks_on_a_node = static_cast<int>(ranks_per_node.min),
                       .oversubscribed = oversubscribed};
    };
    return {with(ranks.min), with(ranks.max),
            with(std::clamp(nodes.min * ranks_per_node.min, ranks.min, ranks.max))};
  }
};

std::vector<Range> cut_by(const RuleList& rules, Range Condition::*field) {
  constexpr uint64_t end = uint64_t{INT_MAX} + 1;
  std::set<uint64_t> starts = {1, 2, end};
  for (const Rule* rule : rules) {
    const Range& range = rule->when.*field;
    starts.insert({std::clamp<uint64_t>(range.min, 1, end), std::min(range.max, end - 1) + 1});
  }
  std::vector<Range> pieces;
  for (auto start = starts.begin(); *start != end; ++start) pieces.push_back({*start, *std::next(start) - 1});
  return pieces;
}

std::vector<TeamClass> team_classes(const RuleList& rules) {
  constexpr size_t most_classes = 2000, most_comparisons = 2'000'000;
  const std::vector<Range> sizes = cut_by(rules, &Condition::ranks), spans = cut_by(rules, &Condition::nodes),
                           fills = cut_by(rules, &Condition::ranks_per_node);
  if (sizes.size() * spans.size() > most_comparisons / fills.size()) throw TooManyConditions();
  const bool asks_load =
      std::ranges::any_of(rules, [](const Rule* r) { return r->when.oversubscribed.has_value(); });
  std::vector<TeamClass> classes;
  for (const Range& nodes : spans) {
    for (const Range& fill : fills) {
      for (const Range& size : sizes) {
        const Range ranks = size & Range{nodes.min + fill.min - 1, nodes.max * fill.max};
        if (ranks.empty()) continue;
        classes.push_back(
            {ranks, nodes & Range{1, ranks.max}, fill & Range{1, ranks.max - nodes.min + 1}, false});
        if (asks_load) classes.emplace_back(classes.back()).oversubscribed = true;
      }
    }
  }
  if (classes.size() > most_classes || classes.size() * rules.size() > most_comparisons)
    throw TooManyConditions();
  return classes;
}

// Calls of the program that go through the levels.
struct Descent {
  TeamClass teams;
  Range bytes;
  Candidate by;

  bool goes_by_switch() const { return selection::goes_by_switch(*by.algorithm, by.parameters); }
};

bool uses_subgroups(const registry::Algorithm* algorithm) {
  return algorithm != nullptr && (algorithm->needs & COLLTOOL_USES_SUBGROUPS) != 0;
}

// Whether it leaves no call to the candidates after it.
bool takes_every_call(const registry::Algorithm* algorithm) {
  constexpr uint32_t no_conditions = COLLTOOL_USES_SUBGROUPS | COLLTOOL_IGNORES_GROUP_OF;
  return algorithm == nullptr ||
         ((algorithm->needs & ~no_conditions) == 0 && algorithm->max_element_bytes == 0 &&
          ranks_of(algorithm->limits).covers({1, rules::unbounded}));
}

void add_descents(const Policy& policy, const registry::Registry& registry, Collective collective,
                  std::vector<Descent>& descents) {
  RuleList rules;
  for (const Policy::Part& part : policy.parts(collective, Level::global_communicator))
    rules.insert(rules.end(), part.rules.begin(), part.rules.end());
  const auto may_descend = [&](const Rule* rule) {
    return std::ranges::any_of(
        algorithms_of(translate(rule->choice, collective, registry), collective, registry), uses_subgroups);
  };
  if (std::ranges::none_of(rules, may_descend)) return;
  for (const TeamClass& teams : team_classes(rules)) {
    for (const TeamFacts& team : teams.ends(Level::global_communicator)) {
      const std::vector<SizeRange> table = select(policy, registry, team, collective);
      for (size_t at = 0; at < table.size(); ++at) {
        const Range bytes{table[at].min_bytes,
                          at + 1 < table.size() ? table[at + 1].min_bytes - 1 : rules::unbounded};
        for (const Candidate& candidate : table[at].chain) {
          if (!candidate.refusal.empty()) continue;
          if (uses_subgroups(candidate.algorithm)) descents.push_back({teams, bytes, candidate});
          if (takes_every_call(candidate.algorithm)) break;
        }
      }
    }
  }
}

bool can_contain(const Descent& descent, const HierStep& step, Level level, const TeamClass& group) {
  const TeamClass& whole = descent.teams;
  if (group.ranks.max == 1 && !is_among_neighbors(step.collective)) return false;
  if (level == Level::intra_node) {
    return (step.where == HierStep::Where::within_node || whole.nodes.min == 1) && group.nodes.min == 1 &&
           group.ranks.min <= whole.ranks_per_node.max;
  }
  const Range nodes{descent.goes_by_switch() ? 2 : whole.nodes.min, whole.nodes.max};
  // A node has several leaders only where operands must stay in rank order, or blocks are too long to bundle.
  const bool may_share_nodes =
      is_reduction(step.collective) || descent.by.algorithm->collective == COLLTOOL_ALLTOALL;
  return step.where != HierStep::Where::within_node && group.nodes.min > 1 &&
         !(group.nodes & nodes).empty() &&
         (group.ranks_per_node.min == 1 ||
          (may_share_nodes && group.ranks_per_node.min <= whole.ranks_per_node.max));
}

Range step_bytes(const Descent& descent, const HierStep& step) {
  using enum HierStep::Size;
  if (step.size == any || !has_message_size(step.collective)) return {};
  if (step.size == same) return descent.bytes;
  if (step.size == at_least) return {descent.bytes.min, rules::unbounded};
  const bool is_cut =
      std::string_view(descent.by.algorithm->name) == "pipeline" && descent.by.parameters[0] > 0;
  return {0, is_cut ? std::min<uint64_t>(descent.bytes.max, descent.by.parameters[0]) : descent.bytes.max};
}

// The message sizes of the steps that these calls have on such a group.
std::vector<Range> steps_of(const Descent& descent, Collective collective, Level level,
                            const TeamClass& group) {
  if (descent.by.component != "hier") return {Range{}};  // Anything is possible in a third party's plan.
  std::vector<Range> sizes;
  for (const HierStep& step :
       hier_steps(descent.by.algorithm->collective, descent.by.algorithm->name, descent.goes_by_switch())) {
    if (step.collective == collective && can_contain(descent, step, level, group))
      sizes.push_back(step_bytes(descent, step));
  }
  return sizes;
}

// Such as "allreduce and bcast of 0..8K bytes on 2.. nodes with 2.. ranks on a node". It may name more calls.
std::string describe_descents(const std::set<const Descent*>& descents) {
  std::map<Collective, std::array<Range, 3>> hulls;
  for (const Descent* descent : descents) {
    const std::array ranges{descent->bytes, descent->teams.nodes, descent->teams.ranks_per_node};
    auto& hull = hulls.try_emplace(descent->by.algorithm->collective, ranges).first->second;
    for (size_t i = 0; i < hull.size(); ++i)
      hull[i] = {std::min(hull[i].min, ranges[i].min), std::max(hull[i].max, ranges[i].max)};
  }
  std::map<std::string, std::vector<std::string>> by_conditions;
  for (const auto& [collective, hull] : hulls) {
    std::string text = hull[0] == Range{} ? "" : fmt::format(" of {} bytes", format_range(hull[0], true));
    const auto add = [&](const char* before, Range range, const char* after) {
      if (range.max > INT_MAX / 2) range.max = rules::unbounded;
      if (range != Range{1, rules::unbounded}) text += before + format_range(range, false) + after;
    };
    add(" on ", hull[1], hull[1].max == 1 ? " node" : " nodes");
    add(" with ", hull[2], " ranks on a node");
    by_conditions[text].emplace_back(name_of(collective));
  }
  std::vector<std::string> parts;
  parts.reserve(by_conditions.size());
  for (const auto& [conditions, names] : by_conditions) parts.push_back(join(names, " and ") + conditions);
  return join(parts, ", and ");
}

class ReachChecker {
 public:
  // The file is the policy's first layer.
  ReachChecker(const Policy& policy, const registry::Registry& registry, rules::Findings& findings)
      : file_(policy.layers().front().file), registry_(registry), findings_(findings) {
    for (Collective collective : all_collectives) add_descents(policy, registry, collective, descents_);
  }

  void check() {
    std::map<std::pair<Collective, Level>, RuleList> lists;
    std::map<rules::Place, RuleList> copies;  // of each rule as written
    for (const Rule& rule : file_.rules) {
      if (rule.dead) continue;
      if (!rule.choice.component.empty()) copies[rule.place].push_back(&rule);
      if (rule.when.level != Level::global_communicator)
        lists[{rule.when.collective, rule.when.level}].push_back(&rule);
    }
    for (const auto& [key, list] : lists) follow(key.first, key.second, list);
    for (const auto& [place, list] : copies) judge(list);
  }

 private:
  void follow(Collective collective, Level level, const RuleList& list) {
    std::set<const Descent*>& sources = sources_[{collective, level}];
    const std::vector<TeamClass> groups = team_classes(list);
    constexpr size_t most_pairs = 2'000'000;
    if (groups.size() * descents_.size() > most_pairs) throw TooManyConditions();
    for (const TeamClass& group : groups) {
      std::set<Range> sizes;
      for (const Descent& descent : descents_) {
        for (const Range& range : steps_of(descent, collective, level, group)) {
          sizes.insert(range);
          sources.insert(&descent);
        }
      }
      for (const TeamFacts& team : group.ends(level)) {
        RuleList matching = list;
        std::erase_if(matching, [&](const Rule* rule) { return !matches_team(rule->when, team); });
        for (const rules::Stretch& stretch : rules::deciding_rules(matching, team.ranks)) {
          if (std::ranges::any_of(sizes,
                                  [&](const Range& range) { return !(range & stretch.bytes).empty(); }))
            reached_.insert(stretch.rule);
        }
      }
    }
  }

  void judge(const RuleList& copies) {
    const auto is_global = [](const Rule* rule) { return rule->when.level == Level::global_communicator; };
    const auto is_reached = [&](const Rule* rule) { return reached_.contains(rule); };
    if (std::ranges::any_of(copies, is_global)) return;
    if (copies[0]->for_all && std::ranges::any_of(copies, is_reached)) return;
    for (const Rule* rule : copies) {
      // check_names has warned of such a collective.
      if (!rule->for_all && is_never_a_step(rule->when.collective, registry_)) continue;
      is_reached(rule) ? note_limits(*rule) : note_unreached(*rule);
      if (rule->for_all) return;
    }
  }

  // A rule at the level global_communicator that would give a step of this collective.
  std::string remedy_for(const Rule& rule) const {
    std::vector<std::string> parents;
    for (Collective parent : all_collectives) {
      const auto gives_it = [&](const HierStep& step) {
        return step.collective == rule.when.collective &&
               (rule.when.level == Level::intra_node || step.where == HierStep::Where::top);
      };
      if (std::ranges::any_of(hier_steps(parent, registry_), gives_it)) parents.emplace_back(name_of(parent));
    }
    if (std::ranges::count(parents, name_of(rule.when.collective)) != 0)
      parents = {std::string(name_of(rule.when.collective))};
    if (parents.empty()) return "remove it; a program's own calls take the rules of global_communicator";
    return fmt::format("a program's own calls take the rules of global_communicator; there, give {} to {}",
                       join(parents, " or "), file_.format == rules::Format::han ? "han" : "hier");
  }

  void note_unreached(const Rule& rule) {
    const std::set<const Descent*>& sources = sources_[{rule.when.collective, rule.when.level}];
    const std::string step =
        fmt::format("{} at the level {}", rule.for_all ? "a step" : name_of(rule.when.collective),
                    name_of(rule.when.level));
    const std::string why = sources.empty() || rule.for_all
                                ? fmt::format("no call has {} that it matches", step)
                                : fmt::format("{} is a step only of {}, and it matches none of those", step,
                                              describe_descents(sources));
    findings_.note(rule.place, "never-consulted", "under the rules in effect this rule is never used: " + why,
                   remedy_for(rule));
  }

  // Once for each collective and level, unless the file itself sends calls there.
  void note_limits(const Rule& rule) {
    const std::set<const Descent*>& sources = sources_[{rule.when.collective, rule.when.level}];
    const auto is_own = [&](const Descent* descent) {
      return descent->by.origin.starts_with(file_.path + ":");
    };
    if (std::ranges::any_of(sources, is_own) || !noted_.emplace(rule.when.collective, rule.when.level).second)
      return;
    findings_.note(
        rule.place, "never-consulted",
        fmt::format("under the rules in effect, the {} rules of the level {} count only within {}; "
                    "other calls never consult them",
                    name_of(rule.when.collective), name_of(rule.when.level), describe_descents(sources)),
        remedy_for(rule));
  }

  const rules::RuleFile& file_;
  const registry::Registry& registry_;
  rules::Findings& findings_;
  std::vector<Descent> descents_;
  std::map<std::pair<Collective, Level>, std::set<const Descent*>> sources_;  // of the steps of that kind
  std::set<const Rule*> reached_;
  std::set<std::pair<Collective, Level>> noted_;
};

}  // namespace

void check_reach(const rules::RuleFile& file, const Settings& settings, const registry::Registry& registry,
                 rules::Findings& findings) {
  const auto first = std::ranges::find_if(file.rules, [](const Rule& rule) {
    return !rule.dead && rule.when.level != Level::global_communicator;
  });
  if (first == file.rules.end()) return;
  // What is wrong with the other sources is for their own check to say.
  std::vector<Policy::Layer> layers = load_layers(settings, registry, [](std::string_view) {}).layers;
  std::erase_if(layers, [](const Policy::Layer& layer) { return layer.source == Policy::Source::user_file; });
  layers.insert(layers.begin(), {Policy::Source::user_file, file});
  const Policy policy(std::move(layers));
  try {
    ReachChecker(policy, registry, findings).check();
  } catch (const TooManyConditions&) {
    findings.note(first->place, "limit",
                  "the rules have too many different conditions to tell which rules of a level are ever used",
                  "ask for single calls with colltool rules-dump --explain");
  }
}

}  // namespace colltool::selection
