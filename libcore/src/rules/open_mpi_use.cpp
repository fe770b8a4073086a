#include <fmt/format.h>

#include <set>

#include "rules/logic.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::rules {
namespace {

// Why HAN does not look at rules for this collective and level, or "". `simple` holds the collectives for
// which the file asks for the simple algorithm, the only one of most whose steps go through the rules.
std::string why_unconsulted(const Condition& when, Target target, const std::set<Collective>& simple) {
  const Collective collective = when.collective;
  if (when.level == Level::global_communicator) {
    return collective == COLLTOOL_ALLGATHERV ? "HAN does not take allgatherv on a user's communicator" : "";
  }
  if (target == Target::ompi_4_1) return "HAN is excluded from its own subcommunicators";
  const bool intra = when.level == Level::intra_node;
  const auto unless_simple = [&](Collective parent, const char* others = "") {
    if (simple.contains(parent)) return std::string();
    return fmt::format("{} looks them up only with 'han @simple' at level 2, which this file lacks{}",
                       name_of(parent), others);
  };
  switch (collective) {
    case COLLTOOL_BCAST:
      if (intra && simple.contains(COLLTOOL_ALLREDUCE)) return "";
      return unless_simple(COLLTOOL_BCAST, intra ? " (the last step of allgather still does)" : "");
    case COLLTOOL_SCATTER: return unless_simple(COLLTOOL_SCATTER);
    case COLLTOOL_REDUCE:
      return intra ? unless_simple(COLLTOOL_ALLREDUCE) : "no algorithm of HAN looks them up";
    case COLLTOOL_ALLREDUCE:
      return intra ? "on a node, HAN issues reduce and bcast" : unless_simple(collective);
    case COLLTOOL_ALLGATHER: return intra ? "on a node, HAN issues gather and bcast" : "";
    default: return "";
  }
}

const char* why_unserved(const Rule& rule, Target target) {
  const std::string& name = rule.choice.component;
  const bool on_node = rule.when.level == Level::intra_node;
  if (name == "self" && rule.when.ranks.max > 1) return "self serves only one rank";
  if (name == "libnbc") return "libnbc has no blocking collectives";
  if (name == "sm" && target == Target::ompi_6) return "sm has been removed";
  if ((name == "sm" || name == "xhc") && !on_node) return "it serves only the level intra_node";
  if (name == "sm" || name == "adapt") return "it is off unless its priority is raised";
  if (name == "han" && rule.when.level != Level::global_communicator) return "han serves only the level 2";
  if (name == "tuned" && tuned_algorithms(target, rule.when.collective).empty())
    return "tuned lacks this collective";
  return nullptr;
}

std::set<Collective> with_simple_algorithm(const std::vector<Rule>& rules) {
  std::set<Collective> simple;
  for (const Rule& rule : rules) {
    if (!rule.dead && rule.choice.algorithm == "simple") simple.insert(rule.when.collective);
  }
  return simple;
}

void check_han_use(const std::vector<Rule>& rules, Target target, Findings& findings) {
  const std::set<Collective> simple = with_simple_algorithm(rules);
  std::set<std::pair<Collective, Level>> judged;
  for (const Rule& rule : rules) {
    const Condition& when = rule.when;
    if (rule.dead || !han_serves(target, when.collective)) continue;
    if (const char* why = why_unserved(rule, target)) {
      findings.warning(rule.choice_place, "cannot-serve",
                       fmt::format("{} falls back from {}: {}", title_of(target), rule.choice.component, why),
                       "choose another component");
    }
    if (!judged.emplace(when.collective, when.level).second) continue;
    if (const std::string why = why_unconsulted(when, target, simple); !why.empty()) {
      findings.warning(rule.place, "never-consulted",
                       fmt::format("{} does not consult the {} rules of level {}: {}", title_of(target),
                                   name_of(when.collective), name_of(when.level), why),
                       "remove them; colltool-rules(5) tells which levels count");
    }
  }
}

void check_tuned_rule(const Rule& rule, Target target, Findings& findings) {
  const Collective collective = rule.when.collective;
  const std::string& algorithm = rule.choice.algorithm;
  if (algorithm == "two_proc" && rule.when.ranks.max > 2) {
    findings.warning(
        rule.choice_place, "precondition",
        "two_proc needs 2 ranks, which this rule does not guarantee; in Open MPI other calls fail",
        "give communicators of 3 ranks and more a block of their own");
  }
  const bool reorders = algorithm == "ring" || algorithm == "segmented_ring" ||
                        (algorithm == "recursive_halving" && collective == COLLTOOL_REDUCE_SCATTER);
  if (reorders && is_reduction(collective) && target != Target::colltool) {
    findings.warning(
        rule.choice_place, "precondition",
        algorithm + " needs a commutative operation, and a rule bypasses Open MPI's test for one",
        "choose another algorithm if programs may use a non-commutative operation: results would be wrong");
  }
  if (tuned_size(collective) == TunedSize::ranks_times_type && rule.bytes.min > 0) {
    findings.warning(rule.place, "size-meaning",
                     fmt::format("for {}, tuned's message size is ranks x type size: the count plays no part",
                                 name_of(collective)),
                     "use one rule for all sizes, or colltool's YAML rules");
  }
}

}  // namespace

std::string why_han_skips(const RuleFile& file, const Rule& rule, Target target, int nodes) {
  if (!han_serves(target, rule.when.collective)) return "HAN does not serve this collective";
  std::string why = why_unconsulted(rule.when, target, with_simple_algorithm(file.rules));
  if (!why.empty()) return why;
  if (rule.when.level == Level::global_communicator && nodes == 1)
    return "HAN takes no communicator on one node";
  const char* unserved = why_unserved(rule, target);
  return unserved != nullptr ? unserved : "";
}

void check_open_mpi_use(const RuleFile& file, Target target, Findings& findings) {
  if (file.format == Format::han && target != Target::colltool) check_han_use(file.rules, target, findings);
  if (!is_tuned(file.format)) return;
  for (const Rule& rule : file.rules) {
    if (!rule.dead) check_tuned_rule(rule, target, findings);
  }
}

}  // namespace colltool::rules
