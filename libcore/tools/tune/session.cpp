#include "tune/session.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <map>

#include "base/file_lock.hpp"
#include "base/text.hpp"
#include "bench/machine.hpp"
#include "edit/rules_editor.hpp"
#include "selection/policy.hpp"
#include "tune/agenda.hpp"
#include "tune/losers.hpp"
#include "tune/stopwatch.hpp"

namespace colltool::tune {
namespace {

using bench::SharedError;
using bench::Stage;
using SharedPolicy = std::shared_ptr<const selection::Policy>;

std::vector<Target> targets_of(const Order& order, Stage& world) {
  std::vector<Target> targets = ordered_targets(order, world);
  for (Target& target : targets) {
    if (has_message_size(target.call.collective)) target.bytes = target.bytes & order.bytes;
    if (!bench::host_has(target.call.form)) target.call.form = Form::nonblocking;
  }
  std::erase_if(targets, [&](const Target& target) {
    // A rule for such a collective holds at all sizes, also those that were not asked for.
    if (!has_message_size(target.call.collective)) return order.calls.empty() && order.bytes != Range{};
    return target.bytes.empty();
  });
  if (targets.empty()) {
    throw SharedError(fmt::format("{} has no calls on 2 to {} ranks{}, so there is nothing to tune",
                                  printable(order.report), world.ranks(),
                                  order.calls.empty() && order.rank_counts.empty() && order.bytes == Range{}
                                      ? ""
                                      : " that fit the options"));
  }
  return targets;
}

class Session {
 public:
  Session(const Order& order, Stage& world, const bench::Progress& progress)
      : order_(order), world_(world), progress_(progress), start_(world.line_up()) {}
  Outcome run();

 private:
  std::string rules_under(const edit::RulesEditor* output) const;
  SharedPolicy starting_policy();
  edit::RulesEditor solved_output() const;
  void write_output();
  Spans spans_under(const SharedPolicy& policy, const Task& task) const;
  void plan(const SharedPolicy& current);
  void solve(Task& task, double seconds);
  void check(Task& task, const Spans& tuned, double seconds);
  void show(const Task& task, uint64_t bytes, const char* doing) const;

  const Order& order_;
  Stage& world_;
  const bench::Progress& progress_;
  double start_;
  double local_start_ = bench::now();
  const registry::Registry& registry_ = registry::process_registry();
  SharedPolicy defaults_;
  std::map<int, Stage> stages_;
  std::vector<Task> tasks_;
  Outcome outcome_;
};

// The encoded policy of a job whose user's file is `output`, or that has none. For rank 0 alone.
std::string Session::rules_under(const edit::RulesEditor* output) const {
  using selection::Policy;
  std::vector<Policy::Layer> layers;
  if (output != nullptr) layers.push_back({Policy::Source::user_file, output->file()});
  for (const Policy::Layer& layer : world_.policy()->layers()) {
    // If the site's file is being tuned, its rules are no defaults that could be left out of it.
    std::error_code ignored;
    const bool is_output = layer.source == Policy::Source::site_file &&
                           std::filesystem::equivalent(layer.file.path, order_.output, ignored);
    if (layer.source != Policy::Source::user_file && !is_output) layers.push_back(layer);
  }
  return selection::encode_policy(layers);
}

SharedPolicy Session::starting_policy() {
  const std::string of_output = world_.from_first_rank([&] {
    const edit::RulesEditor output(order_.output, registry_);
    return rules_under(&output);
  });
  const SharedPolicy given = world_.policy();
  return bench::has_user_file(*given) ? given : selection::decode_policy(of_output);
}

// Touches only the sizes whose choice changes. For rank 0 alone.
edit::RulesEditor Session::solved_output() const {
  edit::RulesEditor output(order_.output, registry_);  // Read again, since another run may have added to it.
  const SharedPolicy before = selection::decode_policy(rules_under(&output));
  for (const Task& task : tasks_) {
    for (const Span& span : difference(task.solution.spans, spans_under(before, task))) {
      output.replace(task.target.call.collective, task.stage->facts(), span.bytes,
                     difference({span}, task.problem.defaults));
    }
  }
  return output;
}

void Session::write_output() {
  const bench::Machine machine = bench::describe_machine(world_);
  outcome_.mpi = machine.mpi;
  world_.from_first_rank([&] {
    const FileLock lock(order_.output);
    const edit::RulesEditor output = solved_output();
    output.save(machine.date, machine.mpi);
    outcome_.rules = output.rule_count();
    return "";
  });
}

Spans Session::spans_under(const SharedPolicy& policy, const Task& task) const {
  return spans_of(selection::select(*policy, registry_, task.stage->facts(), task.target.call.collective));
}

void Session::plan(const SharedPolicy& current) {
  for (const Target& target : targets_of(order_, world_)) {
    Stage& stage = stages_.try_emplace(target.ranks, target.ranks).first->second;
    Task& task = tasks_.emplace_back(Task{target, &stage, largest_size_for(target)});
    if (!stage.has_this_rank()) continue;
    const Collective collective = target.call.collective;
    task.problem = {eligible_entrants(*defaults_, registry_, stage.facts(), collective),
                    spans_under(current, task),
                    spans_under(defaults_, task),
                    target.bytes,
                    has_message_size(collective) ? task.largest_size : 0,
                    target.ranks};
  }
}

void Session::show(const Task& task, uint64_t bytes, const char* doing) const {
  progress_((bench::now() - local_start_) / order_.seconds,
            fmt::format("{} {} on {} ranks", doing, bench::Case{task.target.call, bytes}.label(),
                        task.target.ranks));
}

void Session::solve(Task& task, double seconds) {
  bench::check_memory(*task.stage, bench::Case::of(task.target.call, task.largest_size));
  Stopwatch stopwatch(*task.stage, task.target.call, task.largest_size);
  const auto measure = [&](uint64_t bytes, const std::vector<Choice>& choices, double seconds_each) {
    show(task, bytes, "tuning");
    std::vector<bench::Contender> contenders;
    contenders.reserve(choices.size());
    for (const Choice& choice : choices) contenders.push_back({.choice = choice});
    return stopwatch.time(bytes, contenders, seconds_each);
  };
  task.solution = search(task.problem, measure, seconds);
  outcome_.sizes_skipped += task.problem.sizes().size() - task.solution.sizes.size();
}

void Session::check(Task& task, const Spans& tuned, double seconds) {
  constexpr int rounds = 7;
  Stopwatch stopwatch(*task.stage, task.target.call, task.largest_size);
  std::vector<Check> checks;
  for (uint64_t size : task.solution.sizes) {
    show(task, size, "checking");
    const uint64_t ruled = task.problem.ruled_size(size);
    const Choice &choice = choice_at(tuned, ruled), &standard = choice_at(task.problem.defaults, ruled);
    std::vector<bench::Contender> contenders = {{.choice = choice}, {.is_host = true}};
    if (choice != standard) contenders.push_back({.choice = standard});
    const double seconds_each = seconds / task.solution.sizes.size() / rounds / contenders.size() / 2;
    std::vector<double> own, over_native, over_defaults;
    for (int round = 0; round < rounds; ++round) {
      const std::vector<double> times = stopwatch.time(size, contenders, seconds_each).seconds;
      own.push_back(times[0]);
      over_native.push_back(times[1] / times[0]);
      over_defaults.push_back(choice == standard ? 1 : times[2] / times[0]);
    }
    if (!std::isfinite(bench::median(own) + bench::median(over_defaults))) continue;
    checks.push_back({task.target.call, task.target.ranks, size, choice, choice == standard,
                      bench::median(own), bench::median(over_defaults), bench::median(over_native)});
  }
  const std::vector<DroppedRule> dropped = drop_losers(task.problem, task.solution, checks);
  outcome_.dropped.insert(outcome_.dropped.end(), dropped.begin(), dropped.end());
  outcome_.checks.insert(outcome_.checks.end(), checks.begin(), checks.end());
}

Outcome Session::run() {
  outcome_.file = order_.output;
  defaults_ = selection::decode_policy(world_.from_first_rank([&] { return rules_under(nullptr); }));
  plan(starting_policy());
  for_each_task(world_, tasks_, start_ + order_.seconds * share_for_search,
                [&](Task& task, double seconds) { solve(task, seconds); });
  const SharedPolicy solved = selection::decode_policy(world_.from_first_rank([&] {
    const edit::RulesEditor output = solved_output();
    return rules_under(&output);
  }));
  const double until = std::max(order_.seconds, world_.line_up() - start_);
  for_each_task(world_, tasks_, start_ + until,
                [&](Task& task, double seconds) { check(task, spans_under(solved, task), seconds); });
  write_output();
  return outcome_;
}

}  // namespace

Outcome run(const Order& order, Stage& world, const bench::Progress& progress) {
  return Session(order, world, progress).run();
}

}  // namespace colltool::tune
