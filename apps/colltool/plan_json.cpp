// The reports of `colltool plan` as JSON.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "plan.hpp"
#include "plan/describe.hpp"

namespace colltool::cli {
namespace {

using PlanJson = nlohmann::ordered_json;

void print_plan_document(const PlanJson& document) { fmt::print("{}\n", json_text(document)); }

PlanJson step_as_json(const plan::Plan& plan, const plan::Step& step, const std::vector<uint32_t>& waits) {
  PlanJson entry = {{"kind", plan::kind_name(step.kind)},
                    {"bytes", step.bytes},
                    {"after", waits},
                    {"text", plan::describe(plan, step)}};
  if (step.kind == plan::StepKind::send || step.kind == plan::StepKind::recv) entry["peer"] = step.peer;
  if (step.kind == plan::StepKind::collective) {
    const plan::SubgroupCall& call = plan.subgroup_calls[step.peer];
    entry["collective"] = name_of(call.collective);
    entry["members"] = plan.groups[call.group].members.values();
  }
  return entry;
}

PlanJson rank_as_json(int rank, const plan::Plan& plan) {
  const auto waits = predecessors_in(plan);
  PlanJson steps = PlanJson::array();
  for (size_t i = 0; i < plan.steps.size(); ++i) steps.push_back(step_as_json(plan, plan.steps[i], waits[i]));
  return {{"rank", rank},
          {"segments", plan.segments},
          {"scratch_bytes", plan.all_scratch_bytes()},
          {"steps", steps}};
}

PlanJson traffic_as_json(const verify::Traffic& traffic) {
  const auto count = [](const verify::Traffic::Count& each) {
    return PlanJson{{"messages", each.messages}, {"bytes", each.bytes}};
  };
  return {{"rounds", traffic.rounds},
          {"within_nodes", count(traffic.within_nodes)},
          {"between_nodes", count(traffic.between_nodes)},
          {"busiest_node_bytes", traffic.busiest_node_bytes}};
}

}  // namespace

void print_plan_json(const PlanReport& report) {
  const registry::Algorithm& algorithm = *report.chosen.algorithm;
  PlanJson parameters = PlanJson::object(), plans = PlanJson::array();
  for (size_t i = 0; i < algorithm.parameter_list.size(); ++i)
    parameters[algorithm.parameter_list[i].name] = report.chosen.parameters[i];
  for (const auto& [rank, plan] : report.shown) plans.push_back(rank_as_json(rank, plan));
  print_plan_document(
      {{"version", 1},
       {"collective", name_of(algorithm.collective)},
       {"component", algorithm.component->name},
       {"algorithm", algorithm.name},
       {"parameters", parameters},
       {"ranks", report.problem.ranks},
       {"nodes", report.nodes},
       {"bytes", report.problem.bytes},
       {"verified", report.traffic.has_value()},
       {"fault", report.fault ? PlanJson{{"code", report.fault->code}, {"message", report.fault->what()}}
                              : PlanJson()},
       {"traffic", report.traffic ? traffic_as_json(*report.traffic) : PlanJson()},
       {"plans", plans}});
}

void print_matrix_json(const std::vector<verify::Outcome>& outcomes) {
  PlanJson list = PlanJson::array();
  for (const verify::Outcome& outcome : outcomes) {
    PlanJson fault;
    if (const auto& failure = outcome.failure) {
      fault = {{"code", failure->code}, {"message", failure->text}, {"command", plan_command_line(*failure)}};
    }
    list.push_back({{"component", outcome.algorithm->component->name},
                    {"collective", name_of(outcome.algorithm->collective)},
                    {"algorithm", outcome.algorithm->name},
                    {"cases", outcome.cases},
                    {"result", plan_verdict(outcome)},
                    {"fault", fault},
                    {"plugin", outcome.algorithm->component->file}});
  }
  print_plan_document({{"version", 1}, {"algorithms", list}});
}

}  // namespace colltool::cli
