// Which algorithm serves a call: pure functions that dispatch and all tools share. They see only values
// that are equal on all ranks of a communicator.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/settings.hpp"
#include "registry/registry.hpp"
#include "rules/choice.hpp"

namespace colltool::selection {

// All rules in effect, by precedence: the user's file, parameters, the file of --learn, the site's file, the
// shipped defaults.
class Policy;

// Reads the files that the settings name and gives notice of what is wrong with them. One rank calls
// this and shares the result, which is opaque.
std::string gather_policy(const Settings& settings, const registry::Registry& registry);
std::shared_ptr<const Policy> decode_policy(const std::string& gathered);

// Whether any rule could choose a planner for a communicator on one node, which then needs tags.
bool plans_on_one_node(const Policy& policy, const registry::Registry& registry);

// Learned ones count as such.
bool has_only_default_rules(const Policy& policy);

struct TeamFacts {
  rules::Level level = rules::Level::global_communicator;
  int ranks = 1;
  int nodes = 1;
  int most_ranks_on_a_node = 1;
  bool shared_memory = true;
  bool single_copy = true;
  bool oversubscribed = false;
  bool gpu_buffers = false;      // A level never has them, since it works on copies.
  int caches = 1, packages = 1;  // over which a team on one node is spread, as far as that is known

  auto operator<=>(const TeamFacts&) const = default;
};

struct Candidate {
  const registry::Algorithm* algorithm = nullptr;  // null: native, unless refused
  std::vector<int64_t> parameters;                 // one for each that the algorithm declares
  std::string refusal;                             // why it cannot serve this team and range, or ""
  std::string origin;                              // such as "tuned.yaml:12", or "the default rules"
  bool is_default = false;                         // from the shipped rules
  bool is_users = false;  // from rules that learning must keep: all but the shipped ones and the site's
  std::string component = "native";  // its name, also where there is no algorithm
  int line = 0;                      // of the rule in its file, or 0

  bool operator==(const Candidate&) const = default;
};

// The candidate as a choice, with only the parameters that differ from their defaults.
rules::Choice choice_of(const Candidate& candidate);

// The candidates for message sizes from min_bytes up to the next range, best first. The last is native.
// Within a level, native may also come earlier, with p2p after it for a group that has no communicator.
struct SizeRange {
  uint64_t min_bytes = 0;
  std::vector<Candidate> chain;
};

// Ascending, and starting at 0. A `forced` choice goes before all rules.
std::vector<SizeRange> select(const Policy& policy, const registry::Registry& registry, const TeamFacts& team,
                              Collective collective, const rules::Choice* forced = nullptr);

// What may be as fast for all sizes from `min_bytes` to `max_bytes` as the choice of `range`, which has those
// sizes: native first, and then the likeliest.
std::vector<Candidate> rivals_of(const SizeRange& range, uint64_t min_bytes, uint64_t max_bytes,
                                 const registry::Registry& registry, const TeamFacts& team,
                                 Collective collective);

// All exact operations commute.
inline bool needs_commutative(const colltool_algorithm& algorithm) {
  return (algorithm.needs & (COLLTOOL_NEEDS_COMMUTATIVE | COLLTOOL_NEEDS_EXACT)) != 0;
}

// The preconditions that depend on a call's operation: why the algorithm cannot serve it, or null.
inline const char* call_refusal(const colltool_algorithm& algorithm, const colltool_call& call,
                                bool is_exact) {
  if (needs_commutative(algorithm) && call.commutative == 0) {
    return "the operation is not commutative";
  }
  if (algorithm.max_element_bytes != 0 && call.element_bytes > algorithm.max_element_bytes) {
    return "one element of the datatype is too large";
  }
  if ((algorithm.needs & COLLTOOL_NEEDS_EXACT) != 0 && is_reduction(call.collective) && !is_exact) {
    return "the operation may round";
  }
  return nullptr;
}

}  // namespace colltool::selection
