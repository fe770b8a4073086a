// The options by which `plan` and `predict` name an algorithm. All functions throw Error.
#pragma once

#include "registry/registry.hpp"
#include "rules/choice.hpp"

namespace colltool::cli {

struct AlgorithmOptions {
  std::string collective, component, algorithm;
  std::vector<std::string> parameters;

  bool operator==(const AlgorithmOptions&) const = default;
};

uint64_t size_option(const char* option, const std::string& text, uint64_t least, uint64_t most);
Collective collective_option(const std::string& name);

// Where components share a name, p2p wins, and then any planner.
std::vector<const registry::Algorithm*> algorithms_named(const AlgorithmOptions& options,
                                                         const registry::Registry& registry);
rules::Choice choice_from(const AlgorithmOptions& options, const registry::Algorithm& named);

}  // namespace colltool::cli
