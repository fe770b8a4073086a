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
#include "tune/closing.hpp"
#include "tune/level_search.hpp"
#include "tune/losers.hpp"
#include "tune/stopwatch.hpp"

namespace colltool::tune {
namespace {

using bench::SharedError;
using bench::Stage;

// Of the time for the search, where there are levels.
constexpr double share_for_levels = 0.4;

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
  SharedPolicy solved_policy(Stage& stage) const;
  Spans spans_under(const SharedPolicy& policy, Collective collective,
                    const selection::TeamFacts& team) const;
  void plan(const SharedPolicy& current);
  void solve_level(LevelTask& task, double seconds);
  void solve(Task& task, const SharedPolicy& levels, double seconds);
  void check(Task& task, const SharedPolicy& solved, double seconds);
  void show(const Task& task, uint64_t bytes, std::string_view doing) const;

  const Order& order_;
  Stage& world_;
  const bench::Progress& progress_;
  double start_;
  double local_start_ = bench::now();
  const registry::Registry& registry_ = registry::process_registry();
  SharedPolicy defaults_;
  std::map<int, Stage> stages_;
  std::vector<Task> tasks_;
  std::vector<Carrier> carriers_;
  std::vector<LevelTask> levels_;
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
  const auto enter = [&](const Task& task, const selection::TeamFacts& team, const Spans& spans,
                         const Spans& defaults) {
    const Collective collective = task.target.call.collective;
    for (const Span& span : difference(spans, spans_under(before, collective, team)))
      output.replace(collective, team, span.bytes, difference({span}, defaults));
  };
  for (const Task& task : tasks_) enter(task, task.team, task.solution.spans, task.problem.defaults);
  for (const LevelTask& task : levels_) {
    for (const LevelTask::Group& group : task.groups)
      enter(task, group.team, task.spans_for(group, task.solution.spans), group.problem.defaults);
  }
  return output;
}

// What a job would obey if the file were written now.
SharedPolicy Session::solved_policy(Stage& stage) const {
  return selection::decode_policy(stage.from_first_rank([&] {
    const edit::RulesEditor output = solved_output();
    return rules_under(&output);
  }));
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

Spans Session::spans_under(const SharedPolicy& policy, Collective collective,
                           const selection::TeamFacts& team) const {
  return spans_of(selection::select(*policy, registry_, team, collective));
}

// The same on all ranks, also for stages that lack this one.
void Session::plan(const SharedPolicy& current) {
  for (const Target& target : targets_of(order_, world_)) {
    Stage& stage = stages_.try_emplace(target.ranks, target.ranks).first->second;
    Task& task = tasks_.emplace_back(Task{target, &stage, largest_size_for(target)});
    task.team = world_.first_list(std::vector{stage.facts()})[0];
    const Collective collective = target.call.collective;
    task.problem = {eligible_entrants(*defaults_, registry_, task.team, collective),
                    spans_under(current, collective, task.team),
                    spans_under(defaults_, collective, task.team),
                    target.bytes,
                    has_message_size(collective) ? task.largest_size : 0,
                    target.ranks};
  }
  for (const Task& task : tasks_)
    std::ranges::move(carriers_of(task, *defaults_, registry_), std::back_inserter(carriers_));
  levels_ = plan_levels(carriers_, survey(carriers_, world_), *current, *defaults_, registry_,
                        order_.bytes == Range{});
}

void Session::show(const Task& task, uint64_t bytes, std::string_view doing) const {
  progress_((bench::now() - local_start_) / order_.seconds,
            fmt::format("{} {} on {} ranks", doing, bench::Case{task.target.call, bytes}.label(),
                        task.target.ranks));
}

void Session::solve_level(LevelTask& task, double seconds) {
  // Levels can be many, so only the first is measured in any case.
  if (seconds == 0 && &task != levels_.data()) {
    outcome_.sizes_skipped += task.problem.sizes().size();
    task.solution = {};
    return;
  }
  const std::string doing = fmt::format("tuning {} {} in", name_of(task.team.level), task.target.call.name());
  const Task* parent = nullptr;
  std::optional<Stopwatch> stopwatch;
  const SharedPolicy base = solved_policy(*task.stage);
  double last_end = task.stage->line_up();
  const auto measure = [&](const Carrier& carrier, uint64_t bytes, const std::vector<SharedPolicy>& policies,
                           double seconds_each) {
    if (std::exchange(parent, carrier.parent) != carrier.parent) {
      stopwatch.emplace(*task.stage, parent->target.call, parent->largest_size);
      bench::check_memory(*task.stage, bench::Case::of(parent->target.call, parent->largest_size));
    }
    show(*parent, bytes, doing);
    std::vector<bench::Contender> contenders;
    contenders.reserve(policies.size());
    for (const SharedPolicy& policy : policies)
      contenders.push_back({.choice = carrier.choice, .policy = policy});
    Round round = stopwatch->time(bytes, contenders, seconds_each);
    const double end = task.stage->line_up();  // Making the policies takes time too.
    round.spent_seconds = end - std::exchange(last_end, end);
    return round;
  };
  tune_level(task, base, measure, seconds, outcome_);
}

void Session::solve(Task& task, const SharedPolicy& levels, double seconds) {
  bench::check_memory(*task.stage, bench::Case::of(task.target.call, task.largest_size));
  Stopwatch stopwatch(*task.stage, task.target.call, task.largest_size);
  const auto measure = [&](uint64_t bytes, const std::vector<Choice>& choices, double seconds_each) {
    show(task, bytes, "tuning");
    std::vector<bench::Contender> contenders;
    contenders.reserve(choices.size());
    // The rule also serves the other forms and operations, so it must not lose just by not running here.
    const auto holds = [&](const Choice& choice) {
      const uint64_t ruled = task.problem.ruled_size(bytes);
      return choice == choice_at(task.problem.current, ruled) ||
             choice == choice_at(task.problem.defaults, ruled);
    };
    for (const Choice& choice : choices)
      contenders.push_back({.choice = choice, .policy = levels, .may_fall_back = holds(choice)});
    return stopwatch.time(bytes, contenders, seconds_each);
  };
  task.solution = search(task.problem, measure, seconds);
  outcome_.sizes_skipped += task.problem.sizes().size() - task.solution.sizes.size();
}

void Session::check(Task& task, const SharedPolicy& solved, double seconds) {
  const Spans tuned = spans_under(solved, task.target.call.collective, task.team);
  const bool changes_levels = std::ranges::any_of(
      solved->layers().front().file.rules,
      [](const rules::Rule& rule) { return rule.when.level != rules::Level::global_communicator; });
  Stopwatch stopwatch(*task.stage, task.target.call, task.largest_size);
  std::vector<Check> checks;
  for (uint64_t size : task.solution.sizes) {
    show(task, size, "checking");
    const uint64_t ruled = task.problem.ruled_size(size);
    const Choice &choice = choice_at(tuned, ruled), &standard = choice_at(task.problem.defaults, ruled);
    std::vector<bench::Contender> contenders = {{.choice = choice, .policy = solved}, {.is_host = true}};
    const bool differs = choice != standard || (changes_levels && task.problem.has_levels(standard));
    if (differs) contenders.push_back({.choice = standard, .policy = defaults_, .may_fall_back = true});
    const Comparison found = compare_afresh(
        contenders.size(), seconds / task.solution.sizes.size(),
        [&](double seconds_each) { return stopwatch.time(size, contenders, seconds_each).seconds; });
    const double over_defaults = differs ? found.gains[2] : 1;
    if (!std::isfinite(found.seconds + over_defaults)) continue;
    checks.push_back({task.target.call, task.target.ranks, size, choice, choice == standard, found.seconds,
                      over_defaults, found.gains[1]});
  }
  const std::vector<DroppedRule> dropped = drop_losers(task.problem, task.solution, checks);
  outcome_.dropped.insert(outcome_.dropped.end(), dropped.begin(), dropped.end());
  outcome_.checks.insert(outcome_.checks.end(), checks.begin(), checks.end());
}

Outcome Session::run() {
  outcome_.file = order_.output;
  defaults_ = selection::decode_policy(world_.from_first_rank([&] { return rules_under(nullptr); }));
  plan(starting_policy());
  const double search_end = start_ + order_.seconds * share_for_search;
  for_each_task(world_, levels_, std::lerp(world_.line_up(), search_end, share_for_levels),
                [&](LevelTask& task, double seconds) { solve_level(task, seconds); });
  const SharedPolicy levels = solved_policy(world_);
  for_each_task(world_, tasks_, search_end,
                [&](Task& task, double seconds) { solve(task, levels, seconds); });
  const SharedPolicy solved = solved_policy(world_);
  const double until = std::max(order_.seconds, world_.line_up() - start_);
  for_each_task(world_, tasks_, start_ + until,
                [&](Task& task, double seconds) { check(task, solved, seconds); });
  write_output();
  return outcome_;
}

}  // namespace

Outcome run(const Order& order, Stage& world, const bench::Progress& progress) {
  return Session(order, world, progress).run();
}

}  // namespace colltool::tune
