#include "bench/measure.hpp"

#include <cmath>

#include "selection/describe.hpp"

namespace colltool::bench {
namespace {

constexpr int fewest_rounds = 3;
constexpr int most_rounds = 40;

Subject subject_of(const Trial& trial, const Contender& contender, const Served& served) {
  return {trial.test(),
          contender.is_host,
          contender.choice ? selection::describe_choice(*contender.choice) : "",
          contender.driver ? driver_names()[*contender.driver] : "",
          served.component,
          served.algorithm,
          served.refusal,
          served.passed_over};
}

// Calls `time_it` with the index of each contender that can run, forwards and backwards by turns.
std::vector<Subject> take_turns(Stage& stage, Trial& trial, const std::vector<Contender>& contenders,
                                double seconds, const std::function<void(size_t)>& time_it) {
  std::vector<Subject> subjects(contenders.size());
  const double deadline = stage.line_up() + seconds;
  for (int round = 0; round < fewest_rounds || (round < most_rounds && stage.line_up() < deadline); ++round) {
    for (size_t turn = 0; turn < contenders.size(); ++turn) {
      const size_t i = round % 2 == 0 ? turn : contenders.size() - 1 - turn;
      if (!subjects[i].not_run.empty()) continue;
      subjects[i] = subject_of(trial, contenders[i], trial.enter(contenders[i]));
      if (subjects[i].not_run.empty()) time_it(i);
    }
  }
  return subjects;
}

// Twice the call of the first contender that can run, which is the host MPI unless that is wrong.
double usual_work_seconds(Trial& trial, const std::vector<Contender>& contenders) {
  constexpr double shortest = 100e-6;  // A sleep is hardly ever shorter.
  for (const Contender& contender : contenders) {
    if (!trial.enter(contender).refusal.empty()) continue;
    // The best time, since one disturbed call would make all the work long.
    double best = INFINITY;
    for (int call = 0; call < 5; ++call) best = std::min(best, trial.time_calls(0, 1)[0]);
    return std::max(2 * best, shortest);
  }
  return shortest;
}

}  // namespace

std::vector<LatencyRow> measure_latency(Stage& stage, Trial& trial, const std::vector<Contender>& contenders,
                                        double seconds) {
  constexpr int planned_rounds = 12;
  constexpr size_t most_calls_a_turn = 100;
  std::vector<std::vector<double>> samples(contenders.size());
  const std::vector<Subject> subjects = take_turns(stage, trial, contenders, seconds, [&](size_t i) {
    const auto times = trial.time_calls(seconds / planned_rounds / contenders.size(), most_calls_a_turn);
    samples[i].insert(samples[i].end(), times.begin(), times.end());
  });
  std::vector<LatencyRow> rows;
  const Summary host_times = summarize(samples[0]);
  for (size_t i = 1; i < contenders.size(); ++i)
    rows.push_back({subjects[i], host_times, summarize(samples[i]), subjects[0].not_run});
  return rows;
}

std::vector<OverlapRow> measure_overlap(Stage& stage, Trial& trial, const std::vector<Contender>& contenders,
                                        const WorkOrder& order, double seconds) {
  const Work work(stage, order.kind,
                  order.seconds > 0 ? order.seconds : usual_work_seconds(trial, contenders), order.tests);

  struct Samples {
    std::vector<double> communication, both, work_within, calls_within;
  };
  std::vector<Samples> samples(contenders.size());
  std::vector<double> work_alone;
  const std::vector<Subject> subjects = take_turns(stage, trial, contenders, seconds, [&](size_t i) {
    samples[i].communication.push_back(trial.time_calls(0, 1)[0]);
    const OverlappedTimes times = trial.time_with(work);
    samples[i].both.push_back(times.both);
    samples[i].work_within.push_back(times.work);
    samples[i].calls_within.push_back(times.in_calls);
    work_alone.push_back(trial.time_alone(work));
  });
  std::vector<OverlapRow> rows;
  for (size_t i = 0; i < contenders.size(); ++i) {
    const Samples& own = samples[i];
    rows.push_back({subjects[i], order.kind == WorkKind::sleep ? "sleep" : "compute",
                    median(own.communication), median(work_alone), median(own.both), median(own.work_within),
                    median(own.calls_within), own.both.size()});
  }
  return rows;
}

}  // namespace colltool::bench
