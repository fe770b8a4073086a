// The rules of a level count only for the steps of a call that other rules send through the levels.
#pragma once

#include "rules/findings.hpp"
#include "selection/selection.hpp"

namespace colltool::selection {

// Takes a valid file as the user's, before the other rules in effect. Notes each rule of a level that no call
// then reaches, and which calls reach the others if the file leaves that to other rules. These are no
// warnings, since they depend on the site's rules and the settings, and a file's verdict should not.
void check_reach(const rules::RuleFile& file, const Settings& settings, const registry::Registry& registry,
                 rules::Findings& findings);

}  // namespace colltool::selection
