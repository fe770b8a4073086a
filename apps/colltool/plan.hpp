// What the files of `colltool plan` share.
#pragma once

#include <map>

#include "plan/check/fault.hpp"
#include "verify/matrix.hpp"

namespace colltool::cli {

struct PlanReport {
  verify::Problem problem;
  int nodes = 1;
  selection::Candidate chosen;
  std::map<int, plan::Plan> shown{};         // by rank
  std::optional<verify::Traffic> traffic{};  // if the plans were verified and are right
  std::optional<plan::Fault> fault{};
};

void print_plan_text(const PlanReport& report);
void print_plan_dot(const PlanReport& report);
void print_plan_json(const PlanReport& report);

void print_matrix_text(const std::vector<verify::Outcome>& outcomes);
void print_matrix_json(const std::vector<verify::Outcome>& outcomes);

// The command that verifies this case alone.
std::string plan_command_line(const verify::Outcome::Failure& failure);

// "verified", "failed" or "not covered".
const char* plan_verdict(const verify::Outcome& outcome);

// For each step, those that it waits for.
std::vector<std::vector<uint32_t>> predecessors_in(const plan::Plan& plan);

}  // namespace colltool::cli
