// Between the names that people give, the registry's algorithms and the choices of rules.
#pragma once

#include <string>
#include <vector>

#include "selection/selection.hpp"

namespace colltool::bench {

inline const rules::Choice native_choice = {"native"};

bool has_user_file(const selection::Policy& policy);

// The first candidate that is not refused.
const selection::Candidate& serving(const selection::SizeRange& range);
const selection::SizeRange& range_at(const std::vector<selection::SizeRange>& table, uint64_t bytes);

// --component, --algorithm and --parameter.
struct ChoiceFilter {
  std::string component;
  std::vector<std::string> algorithms;  // "all" stands for each
  std::vector<std::string> parameters;  // NAME=VALUE

  bool is_empty() const { return component.empty() && algorithms.empty() && parameters.empty(); }
  // Throws UsageError for a name or value that fits none of these collectives.
  void check(const registry::Registry& registry, const std::vector<Collective>& collectives) const;
  // What to force for this collective, which may be nothing.
  std::vector<rules::Choice> choices(const registry::Registry& registry, Collective collective) const;
};

}  // namespace colltool::bench
