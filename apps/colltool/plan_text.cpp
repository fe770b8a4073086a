// The reports of `colltool plan` for people, and for Graphviz.
#include <fmt/format.h>

#include "base/table.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "page/shell.hpp"
#include "plan.hpp"
#include "plan/describe.hpp"

namespace colltool::cli {
namespace {

template <typename Number>
std::string number_list(const std::vector<Number>& numbers, std::string_view separator,
                        size_t most = SIZE_MAX) {
  std::vector<std::string> words;
  for (size_t i = 0; i < std::min(most, numbers.size()); ++i) words.push_back(std::to_string(numbers[i]));
  if (numbers.size() > most) words.push_back(fmt::format("... ({} in all)", numbers.size()));
  return join(words, separator);
}

std::string plan_title(const PlanReport& report) {
  const registry::Algorithm& algorithm = *report.chosen.algorithm;
  const verify::Problem& problem = report.problem;
  std::string text =
      fmt::format("{} by {} {}", name_of(problem.collective), algorithm.component->name, algorithm.name);
  for (size_t i = 0; i < algorithm.parameter_list.size(); ++i) {
    const int64_t value = report.chosen.parameters[i];
    const colltool_parameter& declared = algorithm.parameter_list[i];
    text += fmt::format(" {}={}", declared.name,
                        declared.is_bytes != 0 ? format_size(value) : std::to_string(value));
  }
  text += fmt::format(": {} on {}", counted(problem.ranks, "rank"), counted(report.nodes, "node"));
  if (problem.collective != COLLTOOL_BARRIER) text += fmt::format(", {} B", problem.bytes);
  if (has_root(problem.collective)) text += fmt::format(", root {}", problem.root);
  return printable(text + (problem.in_place ? ", in place" : "") +
                   (problem.commutative ? "" : ", not commutative"));
}

void print_rank_steps(int rank, const plan::Plan& plan) {
  std::string heading = fmt::format("rank {}: {}", rank, counted(plan.steps.size(), "step"));
  if (plan.segments > 1)
    heading += fmt::format(", run for {} segments of {} B, {} at a time", plan.segments, plan.segment_bytes,
                           plan.window);
  const uint64_t scratch = plan.all_scratch_bytes();
  if (scratch != 0) heading += fmt::format(", {} B of scratch", scratch);
  fmt::print("\n{}\n", styled(heading, Style::bold, stdout));
  for (size_t i = 0; i < plan.groups.size(); ++i) {
    const plan::Subgroup& group = plan.groups[i];
    fmt::print("  group {} ({}, channel {}): ranks {}\n", i,
               group.level == COLLTOOL_INTRA_NODE ? "intra_node" : "inter_node", group.channel,
               number_list(group.members.values(), " ", 16));
  }
  const auto waits = predecessors_in(plan);
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    const std::string after =
        waits[i].empty() ? "" : fmt::format("  [after {}]", number_list(waits[i], " ", 16));
    fmt::print("  {:>3}  {}{}\n", i, plan::describe(plan, plan.steps[i]), after);
  }
}

void print_plan_traffic(const PlanReport& report) {
  const verify::Traffic& traffic = *report.traffic;
  Table table({"", "messages", "bytes"}, "lrr");
  table.add({"within nodes", std::to_string(traffic.within_nodes.messages),
             std::to_string(traffic.within_nodes.bytes)});
  table.add({"between nodes", std::to_string(traffic.between_nodes.messages),
             std::to_string(traffic.between_nodes.bytes)});
  fmt::print("\n{}\nrounds: {}\n", table.text(), traffic.rounds);
  if (report.nodes > 1) fmt::print("the busiest node sends: {} B\n", traffic.busiest_node_bytes);
  if ((report.chosen.algorithm->needs & COLLTOOL_USES_SUBGROUPS) != 0) {
    fmt::print("collectives on subgroups are counted as p2p would choose and plan them\n");
  }
  fmt::print("{}\n", styled("verified on all ranks", Style::green, stdout));
}

std::string dot_quoted(std::string_view text) {
  std::string result = "\"";
  for (char c : text)
    result += c == '"' || c == '\\' ? std::string{'\\', c} : c == '&' ? "&amp;" : std::string(1, c);
  return result + '"';
}

// Joins each send to the receive in the same position of the peer's stream.
void print_dot_messages(const PlanReport& report) {
  std::map<std::tuple<int, int, uint32_t>, size_t> receives;
  for (const plan::StepKind kind : {plan::StepKind::recv, plan::StepKind::send}) {
    for (const auto& [rank, plan] : report.shown) {
      for (size_t i = 0; i < plan.steps.size(); ++i) {
        const plan::Step& step = plan.steps[i];
        if (step.kind != kind) continue;
        if (kind == plan::StepKind::recv) {
          receives[{step.peer, rank, step.position}] = i;
        } else if (const auto match = receives.find({rank, step.peer, step.position});
                   match != receives.end()) {
          fmt::print("  r{}s{} -> r{}s{} [color=\"#1f77b4\", style=dashed];\n", rank, i, step.peer,
                     match->second);
        }
      }
    }
  }
}

}  // namespace

std::vector<std::vector<uint32_t>> predecessors_in(const plan::Plan& plan) {
  std::vector<std::vector<uint32_t>> waits(plan.steps.size());
  for (uint32_t i = 0; i < plan.steps.size(); ++i)
    plan::for_successors(plan, i, [&](uint32_t next) { waits[next].push_back(i); });
  return waits;
}

void print_plan_text(const PlanReport& report) {
  fmt::print("{}\n", plan_title(report));
  for (const auto& [rank, plan] : report.shown) print_rank_steps(rank, plan);
  if (!report.fault && report.shown.size() < static_cast<size_t>(report.problem.ranks))
    fmt::print("\n--show prints the steps of other ranks.\n");
  if (report.traffic) print_plan_traffic(report);
}

void print_plan_dot(const PlanReport& report) {
  constexpr const char* colours[] = {"#d6e8f7", "#d9f0d3", "#fde3c8",
                                     "#eeeeee", "#ffffff", "#e8dcf2"};  // by kind of step
  fmt::print("digraph plan {{\n  label={};\n  labelloc=t;\n  newrank=true;\n  fontname=sans;\n",
             dot_quoted(plan_title(report)));
  fmt::print("  node [shape=box, style=filled, fontname=sans, fontsize=10];\n");
  for (const auto& [rank, plan] : report.shown) {
    const std::string repeats = plan.segments > 1 ? fmt::format(" ({} segments)", plan.segments) : "";
    fmt::print("  subgraph cluster_{0} {{\n    label=\"rank {0}{1}\";\n", rank, repeats);
    for (uint32_t i = 0; i < plan.steps.size(); ++i) {
      const plan::Step& step = plan.steps[i];
      fmt::print("    r{0}s{1} [label=\"{1}: {2}\", fillcolor=\"{3}\"];\n", rank, i,
                 plan::describe(plan, step), colours[static_cast<int>(step.kind)]);
      plan::for_successors(plan, i, [i, own = rank](uint32_t next) {
        fmt::print("    r{0}s{1} -> r{0}s{2};\n", own, i, next);
      });
    }
    fmt::print("  }}\n");
  }
  print_dot_messages(report);
  fmt::print("}}\n");
}

std::string plan_command_line(const verify::Outcome::Failure& failure) {
  using page::shell_word;
  const verify::Case& input = failure.input;
  if (const auto& session = failure.session) {
    return fmt::format(
        "colltool plan --verify-all --component {} --coll {} --algorithm {} --ranks {} --seed {}",
        shell_word(session->algorithm->component->name), name_of(session->algorithm->collective),
        shell_word(session->algorithm->name), session->ranks, session->seed);
  }
  const verify::Problem& p = input.problem;
  std::string line =
      fmt::format("colltool plan --coll {} --component {} --algorithm {} --ranks {}", name_of(p.collective),
                  shell_word(input.choice.component), shell_word(input.choice.algorithm), p.ranks);
  const auto add = [&](bool wanted, const std::string& words) { line += wanted ? " " + words : ""; };
  add(p.collective != COLLTOOL_BARRIER, fmt::format("--bytes {}", p.bytes));
  add(is_reduction(p.collective), fmt::format("--element-bytes {}", p.element_bytes));
  for (const auto& [name, value] : input.choice.parameters)
    add(true, "--param " + shell_word(fmt::format("{}={}", name, value)));
  add(p.root != 0, fmt::format("--root {}", p.root));
  add(p.in_place, "--in-place");
  add(!p.commutative, "--non-commutative");
  add(p.uneven, "--uneven");
  add(!p.placement.node_sizes.empty(), "--ranks-per-node " + number_list(p.placement.node_sizes, ","));
  add(p.placement.order != verify::Placement::Order::block,
      "--placement " + verify::Placement::order_names[static_cast<size_t>(p.placement.order)]);
  add(!p.placement.inner_sizes.empty(), "--inner-groups " + number_list(p.placement.inner_sizes, ","));
  add(!p.placement.switch_sizes.empty(), "--nodes-per-switch " + number_list(p.placement.switch_sizes, ","));
  return line;
}

const char* plan_verdict(const verify::Outcome& outcome) {
  return outcome.failure ? "failed" : outcome.cases == 0 ? "not covered" : "verified";
}

void print_matrix_text(const std::vector<verify::Outcome>& outcomes) {
  Table table({"component", "collective", "algorithm", "cases", "result"}, "lllrl");
  std::map<std::string, uint64_t> verdicts;
  std::string failures;
  uint64_t cases = 0;
  for (const verify::Outcome& outcome : outcomes) {
    const registry::Algorithm& algorithm = *outcome.algorithm;
    std::string verdict = plan_verdict(outcome);
    ++verdicts[verdict];
    cases += outcome.cases;
    if (outcome.failure) {
      failures += fmt::format(
          "\n{}\n  {} [{}]\n  in the plugin {}\n", printable(plan_command_line(*outcome.failure)),
          printable(outcome.failure->text), outcome.failure->code, printable(algorithm.component->file));
    } else if (outcome.cases == 0) {
      verdict += " (beyond its limits)";
    }
    table.add({algorithm.component->name, std::string(name_of(algorithm.collective)), algorithm.name,
               std::to_string(outcome.cases), verdict});
  }
  fmt::print("{}{}\n{}. Algorithms: {} verified, {} failed, {} not covered\n", table.text(), failures,
             counted(cases, "case"), verdicts["verified"], verdicts["failed"], verdicts["not covered"]);
}

}  // namespace colltool::cli
