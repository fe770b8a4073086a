// Rules as tables for people.
#pragma once

#include "selection/policy.hpp"

namespace colltool::selection {

// Such as "p2p knomial radix=4"; "default" for a choice that passes the decision on.
std::string describe_choice(const rules::Choice& choice);

// What the rule asks beyond its ranks and bytes, such as "nodes 2.., oversubscribed"; or "".
std::string further_conditions(const rules::Rule& rule);

// With a registry, a column shows what colltool runs for Open MPI's names.
std::string describe_rules(const rules::RuleFile& file, const registry::Registry* registry);

std::string describe_layers(const std::vector<Policy::Layer>& layers, const registry::Registry& registry);

}  // namespace colltool::selection
