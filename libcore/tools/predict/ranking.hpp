// Predictions for several choices, each made in a process that a plugin or SimGrid may crash.
#pragma once

#include <functional>

#include "predict/planning.hpp"
#include "verify/workers.hpp"

namespace colltool::predict {

// All that predictions depend on beside the call.
struct Scenario {
  const Cluster& cluster;
  const registry::Registry& registry;
  const selection::Policy* policy;
  uint64_t most_messages;
  double seconds_for_a_plan;
  std::function<void(double done, const std::string& label)> progress;

  Planner planner() const { return {cluster, *policy, registry, most_messages}; }
};

// Gives the process's network, which is made only when first needed.
using NetworkSource = std::function<Network&()>;

// Runs `answer` for each task, in worker processes. What it throws becomes a
// failure, with the code "too-large" or "refused". Throws Error if the cluster's network cannot be made.
std::vector<verify::TaskResult> ask_workers(
    const Scenario& scenario, const std::vector<std::string>& labels,
    const std::function<std::string(size_t task, const NetworkSource&)>& answer);

struct Prediction {
  rules::Choice choice;  // with its algorithm, and the parameters that differ from their defaults
  double seconds = 0;
  uint64_t messages = 0;
  std::vector<std::string> steps;
  std::string why_skipped;
};

// Each algorithm that can serve the call, with its default parameters.
std::vector<rules::Choice> choices_for(const Scenario& scenario, const Call& call);

// Fastest first, and the skipped ones last.
std::vector<Prediction> rank_choices(const Scenario& scenario, const Call& call,
                                     const std::vector<rules::Choice>& choices);

// Writes the file. Throws Error.
void draw_timeline(const Scenario& scenario, const Call& call, const rules::Choice& choice,
                   const std::string& path);

}  // namespace colltool::predict
