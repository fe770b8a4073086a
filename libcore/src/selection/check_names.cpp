#include <fmt/format.h>

#include <bit>

#include "base/text.hpp"
#include "rules/open_mpi.hpp"
#include "rules/range_set.hpp"
#include "selection/describe.hpp"
#include "selection/hier_steps.hpp"
#include "selection/names.hpp"

namespace colltool::selection {
namespace {

using registry::Algorithm;
using rules::Level;
using rules::quote;
using rules::Range;

class NameChecker {
 public:
  NameChecker(const registry::Registry& registry, rules::Findings& findings, rules::Format format)
      : registry_(registry), findings_(findings), format_(format) {}

  void check(const rules::Rule& rule) {
    // A rule for all collectives need not know of these. Where its choice has none, they fall back.
    if (rule.for_all && is_among_neighbors(rule.when.collective)) return;
    check_consulted(rule);
    if (rule.choice.component.empty() || rule.choice.component == "native") return check_bare(rule);
    const Meaning& meaning = meaning_of(rule);
    place_ = rule.choice_place;
    if (!check_known(rule, meaning) || rule.dead) return;
    if (!is_tuned(format_)) return check_service(rule, meaning);
    if (const rules::Rule own = with_own_sizes(rule); !own.dead) check_service(own, meaning);
  }

 private:
  struct Meaning {
    rules::Choice choice;
    std::vector<const Algorithm*> algorithms;
    bool is_foreign;
  };

  const Meaning& meaning_of(const rules::Rule& rule) {
    const rules::Choice& written = rule.choice;
    const Collective collective = rule.when.collective;
    const auto key = std::tie(collective, written.component, written.algorithm, written.parameters);
    if (const auto known = meanings_.find(key); known != meanings_.end()) return known->second;
    Meaning meaning{translate(written, collective, registry_)};
    meaning.algorithms = algorithms_of(meaning.choice, collective, registry_);
    meaning.is_foreign = to_lower(meaning.choice.component) != written.component;
    return meanings_.emplace(key, std::move(meaning)).first->second;
  }

  // Only a plan's steps consult the rules of a level.
  void check_consulted(const rules::Rule& rule) {
    const rules::Condition& when = rule.when;
    if (when.level == Level::global_communicator || rule.for_all || rule.dead) return;
    if (!is_never_a_step(when.collective, registry_)) return;
    findings_.warning(rule.place, "never-consulted",
                      fmt::format("no loaded algorithm issues {} at the level {}", name_of(when.collective),
                                  name_of(when.level)),
                      "a program's own calls take the rules of global_communicator");
  }

  void check_bare(const rules::Rule& rule) {
    if (rule.choice.algorithm.empty() && rule.choice.parameters.empty()) return;
    findings_.error(rule.choice_place, "unknown-algorithm",
                    describe_choice({rule.choice.component}) + " has no algorithms and no parameters",
                    "remove them, or name another component");
  }

  bool check_known(const rules::Rule& rule, const Meaning& meaning) {
    const rules::Choice& choice = meaning.choice;
    const registry::Component* component = registry_.find_component(choice.component);
    if (component == nullptr) {
      report_component(choice.component);
      return false;
    }
    if (meaning.algorithms.empty() && !choice.algorithm.empty()) {
      report_algorithm(rule, *component);
      return false;
    }
    if (is_tuned(format_)) return true;  // Its columns are translated, and kept within bounds.
    if (meaning.is_foreign && !rule.choice.parameters.empty()) {
      findings_.error(place_, "unknown-parameter",
                      fmt::format("{} is Open MPI's name, and takes no parameters", rule.choice.component),
                      fmt::format("use colltool's own names: {}", label(meaning)));
      return false;
    }
    return meaning.algorithms.empty() || check_parameters(meaning);
  }

  void report_component(const std::string& name) {
    if (rules::find_name(bundled_components, name)) {
      return findings_.warning(place_, "missing-plugin", missing_plugin(name, registry_),
                               "reinstall colltool");
    }
    std::vector<std::string> names = {"native"};
    for (const registry::Component& component : registry_.components()) names.emplace_back(component.name);
    if (format_ == rules::Format::han) {
      names.insert(names.end(), rules::han_components.begin(), rules::han_components.end());
    }
    findings_.error(place_, "unknown-component", "unknown component " + quote(name),
                    fmt::format("{} (searched {}; COLLTOOL_PLUGIN_PATH adds folders)",
                                rules::suggest(name, names), printable(join(registry_.folders(), ", "))));
  }

  void report_algorithm(const rules::Rule& rule, const registry::Component& component) {
    // tuned's own readers let such a file pass, and have said so already.
    if (is_tuned(format_)) return;
    std::vector<std::string> names =
        open_mpi_algorithms(rules::Target::colltool, rule.choice.component, rule.when.collective);
    for (const Algorithm* known : component.algorithms_for(rule.when.collective)) {
      if (!rules::find_name(names, known->name)) names.emplace_back(known->name);
    }
    findings_.error(place_, "unknown-algorithm",
                    fmt::format("{} has no {} algorithm {}", rule.choice.component,
                                name_of(rule.when.collective), quote(rule.choice.algorithm)),
                    rules::suggest(rule.choice.algorithm, names));
  }

  bool check_parameters(const Meaning& meaning) {
    for (const auto& [name, value] : meaning.choice.parameters) {
      std::vector<std::string> names;
      for (const Algorithm* algorithm : meaning.algorithms) {
        for (const colltool_parameter& declared : algorithm->parameter_list) {
          const std::string known = to_lower(declared.name);
          if (!rules::find_name(names, known)) names.push_back(known);
          if (known != name || (value >= declared.min_value && value <= declared.max_value)) continue;
          findings_.error(place_, "bad-value",
                          fmt::format("{} of {} cannot be {}", name, algorithm->name, value),
                          fmt::format("give a value from {} to {}", declared.min_value, declared.max_value));
          return false;
        }
      }
      if (rules::find_name(names, name)) continue;
      findings_.error(place_, "unknown-parameter",
                      fmt::format("{} has no parameter {}", label(meaning), quote(name)),
                      rules::suggest(name, names));
      return false;
    }
    return true;
  }

  static std::string label(const Meaning& meaning) {
    return describe_choice({meaning.choice.component, meaning.choice.algorithm});
  }

  void cannot_serve(const std::string& message) {
    findings_.warning(place_, "cannot-serve", message + ", so this rule always falls back",
                      "choose another component");
  }

  void check_service(const rules::Rule& rule, const Meaning& meaning) {
    const rules::Condition& when = rule.when;
    const auto all_need = [&](uint32_t bit) {
      return std::all_of(meaning.algorithms.begin(), meaning.algorithms.end(),
                         [&](const Algorithm* algorithm) { return (algorithm->needs & bit) != 0; });
    };
    const std::string& name = rule.choice.component;
    if (meaning.algorithms.empty()) {
      if (!rule.for_all) cannot_serve(fmt::format("{} has no {}", name, name_of(when.collective)));
      return;
    }
    if (when.level != Level::global_communicator && all_need(COLLTOOL_USES_SUBGROUPS)) {
      return cannot_serve(
          fmt::format("{} serves whole communicators and not the level {}", name, name_of(when.level)));
    }
    if (name == "self" && meaning.is_foreign && when.ranks.max > 1) {
      return findings_.warning(place_, "cannot-serve",
                               "self serves only one rank, so larger groups fall back",
                               "choose another component from size 2 on");
    }
    if (all_need(COLLTOOL_NEEDS_ONE_NODE) && (when.level == Level::inter_node || when.nodes.min > 1)) {
      return cannot_serve(name + " serves only ranks on one node");
    }

    const auto needs = [&](rules::Severity severity, std::string_view need, const char* remedy) {
      findings_.add({severity, place_, "precondition",
                     fmt::format("{} needs {}, which this rule does not guarantee; other calls fall back",
                                 label(meaning), need),
                     remedy});
    };
    // No rule can rule these out (or, for nodes, none in Open MPI's formats), so they do not fail --strict.
    const bool one_node = when.level == Level::intra_node || when.nodes.max == 1 || when.ranks.max == 1;
    if (all_need(COLLTOOL_NEEDS_ONE_NODE) && !one_node) {
      needs(rules::Severity::note, "all ranks on one node", "in YAML rules, 'nodes: 1' says so");
    }
    if (all_need(COLLTOOL_NEEDS_COMMUTATIVE) && is_reduction(when.collective)) {
      needs(rules::Severity::note, "a commutative operation",
            "nothing to do: all predefined operations commute");
    }
    if (all_need(COLLTOOL_NEEDS_EXACT) && is_reduction(when.collective)) {
      needs(rules::Severity::note, "an operation that never rounds",
            "nothing to do: floating-point sums and products go to the next choice");
    }
    if (all_need(COLLTOOL_NEEDS_SINGLE_COPY)) {
      needs(rules::Severity::note, "single copy", "nothing to do where cross-memory attach is permitted");
    }

    const Range ranks = when.ranks & Range{1, rules::unbounded};
    const bool power_of_two = ranks.max <= 2 || (ranks.min == ranks.max && std::has_single_bit(ranks.min));
    if (all_need(COLLTOOL_NEEDS_POWER_OF_TWO) && !power_of_two) {
      needs(rules::Severity::warning, "a power of two ranks", "give each such size a rule of its own");
    }
    if (const std::string need = unmet_bounds(rule, ranks, meaning); !need.empty()) {
      needs(rules::Severity::warning, need, "narrow the rule");
    }
  }

  static std::string unmet_bounds(const rules::Rule& rule, const Range& ranks, const Meaning& meaning) {
    const Range bytes{rule.bytes_for(ranks.max).min, rule.bytes_for(ranks.min).max};
    const Range sizes = has_message_size(rule.when.collective) ? bytes : Range{0, 0};
    const auto serves_all = [&](const Algorithm* algorithm) {
      return ranks_of(algorithm->limits).covers(ranks) && bytes_of(algorithm->limits).covers(sizes);
    };
    if (std::any_of(meaning.algorithms.begin(), meaning.algorithms.end(), serves_all)) return "";
    rules::RangeSet served_ranks;
    rules::RangeSet served_sizes;
    for (const Algorithm* algorithm : meaning.algorithms) {
      served_ranks.add(ranks_of(algorithm->limits));
      served_sizes.add(bytes_of(algorithm->limits));
    }
    if (const auto gaps = served_ranks.missing(ranks); !gaps.empty()) {
      return "a communicator size outside " + format_range(gaps.front(), false);
    }
    const auto gaps = served_sizes.missing(sizes & Range{1, rules::unbounded});
    return gaps.empty() ? "" : "a message size outside " + format_range(gaps.front(), true);
  }

  using Key = std::tuple<Collective, std::string, std::string, decltype(rules::Choice::parameters)>;
  const registry::Registry& registry_;
  rules::Findings& findings_;
  rules::Format format_;
  rules::Place place_;
  std::map<Key, Meaning, std::less<>> meanings_;
};

}  // namespace

void check_names(const rules::RuleFile& file, const registry::Registry& registry, rules::Findings& findings) {
  NameChecker checker(registry, findings, file.format);
  for (size_t i = 0; i < file.rules.size() && !findings.hopeless(); ++i) checker.check(file.rules[i]);
}

}  // namespace colltool::selection
