#include "predict/ranking.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "predict/timeline.hpp"
#include "selection/describe.hpp"
#include "selection/fitness.hpp"

namespace colltool::predict {
namespace {

// SimGrid ends the process on some faults of a platform file, so that is tried first, and alone.
void try_platform(const Scenario& scenario, const PlatformFile& file) {
  const auto attempt = [&](size_t) -> verify::TaskResult {
    verify::Activity::own().leave_plugin();
    try {
      constexpr int most_sources = 64;
      const std::unique_ptr<Network> network = open_network(scenario.cluster.fabric);
      const int nodes = scenario.cluster.seating.nodes;
      for (int from = 0; from < nodes; from += 1 + nodes / most_sources) {
        for (int to = 0; to < nodes; ++to) {
          if (to == from) continue;
          network->route(from, to);
          network->route(to, from);
        }
      }
      return {};
    } catch (const Error& error) {
      return {0, {{0, "refused", error.what()}}};
    } catch (const std::exception& error) {
      return {
          0,
          {{0, "refused",
            printable(fmt::format("{}: {}; add one, or choose other --hosts", file.path, error.what()))}}};
    }
  };
  const auto failure = verify::run_in_workers({1, 1, attempt, {}, [](size_t) {}, 1, "SimGrid"})[0].failure;
  if (!failure) return;
  throw Error(failure->code == "refused"
                  ? failure->text
                  : printable(file.path) + ": SimGrid cannot use it, for the reason above");
}

}  // namespace

std::vector<verify::TaskResult> ask_workers(
    const Scenario& scenario, const std::vector<std::string>& labels,
    const std::function<std::string(size_t, const NetworkSource&)>& answer) {
  if (labels.empty()) return {};
  load_simgrid();
  if (const auto* file = std::get_if<PlatformFile>(&scenario.cluster.fabric.shape))
    try_platform(scenario, *file);
  std::unique_ptr<Network> opened;
  const NetworkSource network = [&]() -> Network& {
    return *(opened ? opened : opened = open_network(scenario.cluster.fabric));
  };
  const auto run = [&](size_t task) -> verify::TaskResult {
    verify::Activity::own().leave_plugin();
    try {
      return {.answer = answer(task, network)};
    } catch (const plan::TooLarge& error) {
      return {0, {{0, "too-large", error.what()}}};
    } catch (const Error& error) {
      return {0, {{0, "refused", error.what()}}};
    }
  };
  const auto progress = [&](size_t task) {
    scenario.progress(static_cast<double>(task) / labels.size(), labels[task]);
  };
  return verify::run_in_workers({labels.size(), 1, run, [](size_t, size_t) { return true; }, progress,
                                 scenario.seconds_for_a_plan, "the simulator"});
}

std::vector<rules::Choice> choices_for(const Scenario& scenario, const Call& call) {
  const selection::TeamFacts team = scenario.planner().facts_for(call);
  std::vector<rules::Choice> choices;
  for (const registry::Component& component : scenario.registry.components()) {
    for (const registry::Algorithm* algorithm : component.algorithms_for(call.collective)) {
      const bool has_no_levels =
          (algorithm->needs & COLLTOOL_USES_SUBGROUPS) != 0 && (team.nodes == 1 || team.nodes == team.ranks);
      if (!has_no_levels && selection::unmet_need(*algorithm, team, call.bytes).empty())
        choices.push_back({component.name, algorithm->name});
    }
  }
  return choices;
}

std::vector<Prediction> rank_choices(const Scenario& scenario, const Call& call,
                                     const std::vector<rules::Choice>& choices) {
  Planner planner = scenario.planner();
  std::vector<std::string> labels(choices.size());
  std::ranges::transform(choices, labels.begin(), selection::describe_choice);
  const auto results = ask_workers(scenario, labels, [&](size_t at, const NetworkSource& network) {
    constexpr size_t most_steps = 24;
    Planned planned = planner.plan(call, planner.resolve(call, choices[at]));
    planned.steps.resize(std::min(planned.steps.size(), most_steps));
    return json_text(nlohmann::json{simulate(planned.workload, scenario.cluster, network()),
                                    planned.workload.messages, planned.steps},
                     -1);
  });
  std::vector<Prediction> predictions;
  for (size_t at = 0; at < choices.size(); ++at) {
    Prediction& prediction = predictions.emplace_back(Prediction{choices[at]});
    if (const auto& failure = results[at].failure) {
      prediction.why_skipped = failure->text + (failure->code == "too-large" ? " (see --most-messages)" : "");
      continue;
    }
    std::tie(prediction.seconds, prediction.messages, prediction.steps) =
        nlohmann::json::parse(results[at].answer)
            .get<std::tuple<double, uint64_t, std::vector<std::string>>>();
  }
  std::ranges::stable_sort(predictions, {}, [](const Prediction& each) {
    return std::pair(!each.why_skipped.empty(), each.seconds);
  });
  return predictions;
}

void draw_timeline(const Scenario& scenario, const Call& call, const rules::Choice& choice,
                   const std::string& path) {
  const std::string name = selection::describe_choice(choice);
  const auto results = ask_workers(scenario, {name}, [&](size_t, const NetworkSource& network) {
    Planner planner = scenario.planner();
    const Workload workload = planner.plan(call, planner.resolve(call, choice)).workload;
    std::vector<Span> spans;
    simulate(workload, scenario.cluster, network(), INFINITY, &spans);
    const std::string size = call.collective == COLLTOOL_BARRIER ? "" : " of " + format_size(call.bytes);
    write_file(path, timeline_svg(fmt::format("{}{} by {}", name_of(call.collective), size, name), workload,
                                  spans, scenario.cluster.seating));
    return "";
  });
  if (results[0].failure) throw Error(fmt::format("cannot draw {}: {}", name, results[0].failure->text));
}

}  // namespace colltool::predict
