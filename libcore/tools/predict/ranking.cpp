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

// SimGrid ends the process where a platform has no route, so that is tried first, and alone.
void try_network(const Setting& setting) {
  load_simgrid();
  const auto attempt = [&](size_t) -> verify::TaskResult {
    verify::Activity::own().leave_plugin();
    try {
      const std::unique_ptr<Network> network = open_network(setting.cluster.fabric);
      for (int card = 1; card < std::ssize(setting.cluster.fabric.port_of_card); ++card) {
        network->route(0, card);
        network->route(card, 0);
      }
      return {};
    } catch (const std::exception& error) {
      return {0, {{0, "refused", error.what()}}};
    }
  };
  const auto failure = verify::run_in_workers({1, 1, attempt, {}, [](size_t) {}, 1, "SimGrid"})[0].failure;
  if (!failure) return;
  throw Error(failure->code == "refused" ? failure->text
                                         : "SimGrid cannot use this network, for the reason above");
}

}  // namespace

std::vector<verify::TaskResult> ask_workers(const Setting& setting, const std::vector<std::string>& labels,
                                            const std::function<std::string(size_t, Network&)>& answer) {
  if (labels.empty()) return {};
  try_network(setting);
  std::unique_ptr<Network> network;
  const auto run = [&](size_t task) -> verify::TaskResult {
    verify::Activity::own().leave_plugin();
    try {
      if (!network) network = open_network(setting.cluster.fabric);
      return {.answer = answer(task, *network)};
    } catch (const plan::TooLarge& error) {
      return {0, {{0, "too-large", error.what()}}};
    } catch (const Error& error) {
      return {0, {{0, "refused", error.what()}}};
    }
  };
  const auto progress = [&](size_t task) {
    setting.progress(static_cast<double>(task) / labels.size(), labels[task]);
  };
  return verify::run_in_workers({labels.size(), 1, run, [](size_t, size_t) { return true; }, progress,
                                 setting.seconds_for_a_plan, "the simulator"});
}

std::vector<rules::Choice> choices_for(const Setting& setting, const Call& call) {
  const selection::TeamFacts team = setting.planner().facts_for(call);
  std::vector<rules::Choice> choices;
  for (const registry::Component& component : setting.registry.components()) {
    for (const registry::Algorithm* algorithm : component.algorithms_for(call.collective)) {
      const bool has_no_levels =
          (algorithm->needs & COLLTOOL_USES_SUBGROUPS) != 0 && (team.nodes == 1 || team.nodes == team.ranks);
      if (!has_no_levels && selection::unmet_need(*algorithm, team, call.bytes).empty())
        choices.push_back({component.name, algorithm->name});
    }
  }
  return choices;
}

std::vector<Prediction> rank_choices(const Setting& setting, const Call& call,
                                     const std::vector<rules::Choice>& choices) {
  Planner planner = setting.planner();
  std::vector<std::string> labels(choices.size());
  std::ranges::transform(choices, labels.begin(), selection::describe_choice);
  const auto results = ask_workers(setting, labels, [&](size_t at, Network& network) {
    constexpr size_t most_steps = 24;
    Planned planned = planner.plan(call, planner.resolve(call, choices[at]));
    planned.steps.resize(std::min(planned.steps.size(), most_steps));
    return json_text(nlohmann::json{simulate(planned.workload, setting.cluster, network),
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

void draw_timeline(const Setting& setting, const Call& call, const rules::Choice& choice,
                   const std::string& path) {
  const std::string name = selection::describe_choice(choice);
  const auto results = ask_workers(setting, {name}, [&](size_t, Network& network) {
    Planner planner = setting.planner();
    const Workload workload = planner.plan(call, planner.resolve(call, choice)).workload;
    std::vector<Span> spans;
    simulate(workload, setting.cluster, network, INFINITY, &spans);
    const std::string size = call.collective == COLLTOOL_BARRIER ? "" : " of " + format_size(call.bytes);
    write_file(path, timeline_svg(fmt::format("{}{} by {}", name_of(call.collective), size, name), workload,
                                  spans, setting.cluster.seating));
    return "";
  });
  if (results[0].failure) throw Error(fmt::format("cannot draw {}: {}", name, results[0].failure->text));
}

}  // namespace colltool::predict
