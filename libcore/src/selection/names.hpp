// What the names in rules mean, given the loaded plugins.
#pragma once

#include "rules/findings.hpp"
#include "selection/selection.hpp"

namespace colltool::selection {

inline constexpr std::array<const char*, 3> bundled_components = {"shm", "p2p", "hier"};

// The choice in the plugins' own spelling, with Open MPI's names replaced by the nearest of colltool's.
// What is unknown stays as it is.
rules::Choice translate(const rules::Choice& choice, Collective collective,
                        const registry::Registry& registry);

// The algorithms that a translated choice allows, in the component's order.
std::vector<const registry::Algorithm*> algorithms_of(const rules::Choice& choice, Collective collective,
                                                      const registry::Registry& registry);

// The choice's values, and defaults for the rest.
std::vector<int64_t> parameter_values(const registry::Algorithm& algorithm, const rules::Choice& choice);

// The choice that names the algorithm and each of its parameters.
rules::Choice with_all_parameters(const registry::Algorithm& algorithm, const std::vector<int64_t>& values);

// Finds unknown names, and choices that cannot serve all that their rule matches.
void check_names(const rules::RuleFile& file, const registry::Registry& registry, rules::Findings& findings);

// Says that the plugin was not found, and where it was sought.
std::string missing_plugin(std::string_view component, const registry::Registry& registry);

constexpr rules::Range bytes_of(const colltool_bounds& bounds) {
  return {bounds.min_bytes, bounds.max_bytes == 0 ? rules::unbounded : bounds.max_bytes};
}

constexpr rules::Range ranks_of(const colltool_bounds& bounds) {
  return {bounds.min_ranks, bounds.max_ranks == 0 ? rules::unbounded : bounds.max_ranks};
}

}  // namespace colltool::selection
