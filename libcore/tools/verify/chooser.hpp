#pragma once

#include <map>

#include "selection/selection.hpp"
#include "verify/problem.hpp"

namespace colltool::verify {

// Turns a choice into a planner and its parameters, as dispatch would under a rule that makes this choice.
class Chooser {
 public:
  Chooser(const registry::Registry& registry, rules::Choice choice);

  // The result is a planner, or has a refusal.
  selection::Candidate choose(const Layout& layout, rules::Level level, const colltool_call& call);

 private:
  const registry::Registry& registry_;
  rules::Choice choice_;
  std::map<std::pair<Collective, selection::TeamFacts>, std::vector<selection::SizeRange>> tables_;
};

}  // namespace colltool::verify
