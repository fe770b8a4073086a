#include <fmt/format.h>

#include <climits>
#include <span>

#include "rules/logic.hpp"
#include "rules/range_set.hpp"

namespace colltool::rules {
namespace {

// The sizes that earlier rules have taken, for each condition.
class TakenSizes {
 public:
  // Adds the rule, and tells whether earlier rules hide all of it.
  bool hides(const Rule& rule) {
    std::vector<Group*>& peers = peers_[{rule.when.collective, rule.when.level}];
    const auto [entry, is_new] = groups_.try_emplace(rule.when);
    Group& group = entry->second;
    if (is_new) {
      group.when = &entry->first;
      group.covering.push_back(&group);
      if (peers.size() < compared_limit) peers.push_back(&group);
    }
    for (; group.compared < peers.size(); ++group.compared) {
      Group* peer = peers[group.compared];
      if (peer != &group && peer->when->covers(rule.when)) group.covering.push_back(peer);
    }
    const Range bytes = has_message_size(rule.when.collective) ? rule.bytes : Range{0, 0};
    const bool hidden =
        all_taken(group, &Group::bytes, bytes) || all_taken(group, &Group::totals, rule.total_bytes);
    if (rule.total_bytes == Range{}) group.bytes.add(bytes);
    if (rule.bytes == Range{}) group.totals.add(rule.total_bytes);
    return hidden;
  }

 private:
  // Comparing every pair of conditions would take too long in a huge file.
  static constexpr size_t compared_limit = 1000;

  struct Group {
    const Condition* when = nullptr;
    RangeSet bytes;
    RangeSet totals;
    std::vector<const Group*> covering;
    size_t compared = 0;
  };

  static bool all_taken(const Group& group, RangeSet Group::*sizes, const Range& range) {
    std::vector<Range> open = {range};
    for (const Group* other : group.covering) {
      std::vector<Range> still_open;
      for (const Range& part : open) {
        for (const Range& rest : (other->*sizes).missing(part)) still_open.push_back(rest);
      }
      open = std::move(still_open);
    }
    return open.empty();
  }

  std::map<Condition, Group> groups_;
  std::map<std::pair<Collective, Level>, std::vector<Group*>> peers_;
};

bool matches_nothing(const Rule& rule) {
  const Range nodes = rule.when.nodes & Range{1, INT_MAX};
  const Range fill = rule.when.ranks_per_node & Range{1, INT_MAX};
  return nodes.empty() || fill.empty() || rule.bytes.empty() ||
         (rule.when.ranks & Range{nodes.min + fill.min - 1, nodes.max * fill.max}).empty();
}

struct DeadCopy {
  const Rule* rule;
  std::string why;
  const char* remedy = "correct its ranges, or remove it";
};

constexpr const char* conditions_of_a_step =
    "at this level the conditions describe the step's own group, not the program's communicator";

// `taken` is null for a format whose rules cannot overlap.
std::optional<DeadCopy> judge_copy(const Rule& rule, TakenSizes* taken) {
  const Condition& when = rule.when;
  if (matches_nothing(rule)) return DeadCopy{&rule, "no call can meet its conditions"};
  if (when.level == Level::intra_node && when.nodes.min > 1) {
    return DeadCopy{&rule, "a step within a node spans one node", conditions_of_a_step};
  }
  if (!has_message_size(when.collective) && (rule.bytes.min > 0 || rule.total_bytes.min > 0)) {
    return DeadCopy{&rule, fmt::format("the message size of {} is always 0", name_of(when.collective))};
  }
  if (taken == nullptr || !taken->hides(rule)) return std::nullopt;
  return DeadCopy{&rule, "earlier rules take all its calls",
                  "the first rule that matches decides, so put the narrower one first"};
}

// One rule as written has a copy for each of its collectives and levels.
void judge_copies(std::span<Rule> copies, TakenSizes* taken, Findings& findings) {
  std::vector<DeadCopy> dead;
  for (Rule& rule : copies) {
    if (rule.dead) continue;
    if (std::optional<DeadCopy> copy = judge_copy(rule, taken)) {
      rule.dead = true;
      dead.push_back(std::move(*copy));
    } else if (rule.when.level == Level::inter_node && rule.when.ranks_per_node.min > 1) {
      findings.warning(rule.place, "size-meaning", "a step between nodes normally has one rank on each",
                       conditions_of_a_step);
    }
  }
  const bool is_used = dead.size() < copies.size();
  if (is_used && copies.front().for_all) return;
  for (const auto& [rule, why, remedy] : dead) {
    const std::string scope = is_used ? fmt::format(" for {} at the level {}", name_of(rule->when.collective),
                                                    name_of(rule->when.level))
                                      : "";
    findings.warning(rule->place, "dead-rule", fmt::format("this rule is never used{}: {}", scope, why),
                     remedy);
    if (!is_used) return;
  }
}

}  // namespace

void find_dead_rules(RuleFile& file, Findings& findings) {
  const bool may_overlap = file.format == Format::yaml || file.format == Format::tuned_json;
  TakenSizes taken;
  for (auto first = file.rules.begin(); first != file.rules.end();) {
    const auto end =
        std::find_if(first, file.rules.end(), [&](const Rule& rule) { return rule.place != first->place; });
    judge_copies({first, end}, may_overlap ? &taken : nullptr, findings);
    first = end;
  }
}

}  // namespace colltool::rules
