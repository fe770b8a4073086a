#include "tune/host_session.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "base/files.hpp"
#include "base/mpi_library.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "bench/machine.hpp"
#include "mpich/algorithms.hpp"
#include "selection/describe.hpp"
#include "tune/agenda.hpp"
#include "tune/closing.hpp"
#include "tune/host.hpp"
#include "tune/losers.hpp"
#include "tune/stopwatch.hpp"

namespace colltool::tune {
namespace {

std::unique_ptr<Host> running_host() {
  const std::string version = mpi_version();
  const std::vector<std::string> numbers =
      split(version.substr(std::min(version.find_first_of("0123456789"), version.size())), '.');
  const auto number = [&](size_t at) {
    return at < numbers.size() ? static_cast<int>(std::strtol(numbers[at].c_str(), nullptr, 10)) : 0;
  };
  if (version.starts_with("MPICH") && number(0) >= 4) return make_mpich_host(number(0), number(1));
  if (version.starts_with("Open MPI") && number(0) >= 4) return make_open_mpi_host(number(0));
  throw bench::SharedError(
      fmt::format("--host-rules writes files for MPICH and Open MPI from version 4 on, and this is '{}'",
                  printable(version)));
}

// One collective on one stage.
class HostContest {
 public:
  HostContest(const Host& host, bench::Stage& stage, bench::Call call, uint64_t largest_size, Problem problem,
              std::function<void(uint64_t)> show)
      : host_(host),
        stage_(stage),
        call_(call),
        largest_size_(largest_size),
        problem_(std::move(problem)),
        show_(std::move(show)),
        stopwatch_(stage, call, largest_size) {}

  Spans run(double seconds, Outcome& outcome) {
    const auto as_from_file = [&](uint64_t bytes, const std::vector<Choice>& choices, double seconds_each) {
      Round round = measure(bytes, choices, seconds_each);
      for (size_t i = 0; i < choices.size(); ++i)
        round.seconds[i] += choices[i] != bench::native_choice ? host_.head_start_seconds() : 0;
      return round;
    };
    Solution solution = search(problem_, as_from_file, seconds * share_for_search);
    outcome.sizes_skipped += problem_.sizes().size() - solution.sizes.size();
    solution.spans = without_wrong(solution.spans);
    std::vector<Check> checks;
    checks.reserve(solution.sizes.size());
    for (uint64_t size : solution.sizes) {
      checks.push_back(check(size, choice_at(solution.spans, size),
                             seconds * (1 - share_for_search) / solution.sizes.size()));
    }
    std::erase_if(checks, [&](const Check& each) { return wrong_.contains(each.choice.algorithm); });
    std::ranges::move(drop_losers(problem_, solution, checks), std::back_inserter(outcome.dropped));
    std::ranges::move(checks, std::back_inserter(outcome.checks));
    return without_wrong(solution.spans);
  }

 private:
  const bench::ForcedAlgorithm& forced(const Choice& choice) {
    const std::string name = selection::describe_choice(choice);
    if (const auto known = forced_.find(name); known != forced_.end()) return known->second;
    const Entrant& entrant = *std::ranges::find_if(
        problem_.entrants, [&](const Entrant& each) { return each.is_algorithm_of(choice); });
    return forced_.try_emplace(name, stage_, name, host_.forcing(call_.collective, entrant, choice))
        .first->second;
  }

  Round measure(uint64_t bytes, const std::vector<Choice>& choices, double seconds_each) {
    show_(bytes);
    std::vector<bench::Contender> contenders;
    contenders.reserve(choices.size());
    for (const Choice& choice : choices) contenders.push_back({.is_host = true, .forced = &forced(choice)});
    Round round = stopwatch_.time(bytes, contenders, seconds_each);
    for (size_t i = 0; i < choices.size(); ++i) {
      if (!std::isfinite(round.seconds[i]) && wrong_.insert(choices[i].algorithm).second &&
          stage_.rank() == 0) {
        notice(fmt::format(
            "the host's {} gives a wrong result for {} on {} ranks, so no rule names it",
            choices[i] == bench::native_choice ? "own choice" : "algorithm " + choices[i].algorithm,
            bench::Case{call_, bytes}.label(), stage_.ranks()));
      }
      if (choices[i] != bench::native_choice && wrong_.contains(choices[i].algorithm))
        round.seconds[i] = INFINITY;
    }
    return round;
  }

  // An algorithm that was wrong at one size is trusted at none.
  Spans without_wrong(const Spans& spans) const {
    Spans trusted;
    for (const Span& span : spans)
      append(trusted,
             {span.bytes, wrong_.contains(span.choice.algorithm) ? bench::native_choice : span.choice});
    return trusted;
  }

  Check compare(uint64_t size, const Choice& choice, double seconds) {
    std::vector<Choice> pair = {choice};
    if (choice != bench::native_choice) pair.push_back(bench::native_choice);
    const Comparison found = compare_afresh(
        pair.size(), seconds, [&](double seconds_each) { return measure(size, pair, seconds_each).seconds; });
    const double gain = found.gains.back();
    return {call_, stage_.ranks(), size, choice, pair.size() == 1, found.seconds, gain, gain};
  }

  // A choice for all sizes has won on average, and must not be clearly slower at any.
  Check check(uint64_t size, const Choice& choice, double seconds) {
    if (size != 0 || call_.collective == COLLTOOL_BARRIER || choice == bench::native_choice)
      return compare(size, choice, seconds);
    const std::array<uint64_t, 4> sizes = {64, 4 << 10, 256 << 10, largest_size_};
    seconds /= sizes.size() + 1;
    for (uint64_t each : sizes) {
      Check found = compare(each, choice, seconds);
      found.bytes = 0;
      if (found.gain_over_defaults < 1 - least_gain) return found;
    }
    return compare(0, choice, seconds);
  }

  const Host& host_;
  bench::Stage& stage_;
  bench::Call call_;
  uint64_t largest_size_;
  Problem problem_;
  std::function<void(uint64_t)> show_;
  std::map<std::string, bench::ForcedAlgorithm> forced_;
  Stopwatch stopwatch_;
  std::set<std::string> wrong_;
};

class HostSession {
 public:
  HostSession(const Order& order, bench::Stage& world, const bench::Progress& progress)
      : order_(order), world_(world), progress_(progress), start_(world.line_up()) {}

  Outcome run() {
    for (const Target& target : ordered_targets(order_, world_)) plan(target);
    if (tasks_.empty())
      throw bench::SharedError(
          "among these calls there is none for which the host's file could choose, so there is nothing to "
          "tune");
    // A fault in the files must show before the time is spent.
    world_.from_first_rank([&] {
      for (const auto& [path, text] : host_->files(order_.output, {}).texts) check_writable(path);
      return "";
    });
    for_each_task(world_, tasks_, start_ + order_.seconds, [&](const Task& task, double seconds) {
      choices_.push_back({task.target.call.collective, task.stage->facts(), best_spans(task, seconds)});
    });
    outcome_.file = order_.output;
    outcome_.mpi = bench::describe_machine(world_).mpi;
    world_.from_first_rank([&] {
      HostFiles files = host_->files(order_.output, choices_);
      for (const auto& [path, text] : files.texts) write_file(path, text);
      outcome_.variables = std::move(files.variables);
      return "";
    });
    return outcome_;
  }

 private:
  void leave_out(const Target& target, const std::string& why) const {
    if (world_.rank() == 0)
      notice(fmt::format("{} on {} ranks is left out: {}", target.call.name(), target.ranks, why));
  }

  void plan(const Target& target) {
    const Collective collective = target.call.collective;
    if (target.call.form != Form::blocking) return leave_out(target, "only blocking calls are tuned");
    const bool is_sized = host_->sees_size(collective);
    const auto is_planned = [&](const Task& task) {
      return task.target.call == target.call && task.target.ranks == target.ranks;
    };
    // A rule for such a collective holds at all sizes, also those that were not asked for.
    if (!is_sized &&
        ((order_.calls.empty() && order_.bytes != Range{}) || std::ranges::any_of(tasks_, is_planned)))
      return;
    // Size 0 stays the host's own, since Open MPI sees that for calls in place.
    Range bytes = is_sized ? target.bytes & order_.bytes & Range{1, rules::unbounded} : Range{};
    if (bytes.empty()) return;
    const uint64_t largest = largest_size_for({target.call, target.ranks, bytes});
    if (is_sized) bytes.max = std::min(bytes.max, largest);
    if (bytes.empty()) return leave_out(target, "its buffers would be too large to measure");

    bench::Stage& stage = stages_.try_emplace(target.ranks, target.ranks).first->second;
    const std::string obstacle = world_.from_first_rank([&]() -> std::string {
      if (host_->entrants(collective, stage.facts()).empty()) return no_choice;
      return host_->obstacle(collective, stage.facts());
    });
    if (obstacle == no_choice && order_.calls.empty()) return;
    if (!obstacle.empty()) return leave_out(target, obstacle);
    const Spans own = {{{}, bench::native_choice}};
    tasks_.push_back({target, &stage, largest, {{}, own, own, bytes, is_sized ? largest : 0, target.ranks}});
  }

  Spans best_spans(const Task& task, double seconds) {
    bench::check_memory(*task.stage, bench::Case::of(task.target.call, task.largest_size));
    Problem problem = task.problem;
    problem.entrants = host_->entrants(task.target.call.collective, task.stage->facts());
    problem.entrants.insert(problem.entrants.begin(), {bench::native_choice});
    const auto show = [&](uint64_t bytes) {
      progress_((bench::now() - own_start_) / order_.seconds,
                fmt::format("tuning the host's {} on {} ranks", bench::Case{task.target.call, bytes}.label(),
                            task.target.ranks));
    };
    Spans spans =
        HostContest(*host_, *task.stage, task.target.call, task.largest_size, std::move(problem), show)
            .run(seconds, outcome_);
    outcome_.rules += spans.size() - std::ranges::count(spans, bench::native_choice, &Span::choice);
    return spans;
  }

  static constexpr const char* no_choice = "the host's file has no choice of algorithms for it";

  const Order& order_;
  bench::Stage& world_;
  const bench::Progress& progress_;
  double start_;
  double own_start_ = bench::now();
  std::unique_ptr<Host> host_ = running_host();
  std::map<int, bench::Stage> stages_;
  std::vector<Task> tasks_;
  std::vector<HostChoices> choices_;
  Outcome outcome_;
};

}  // namespace

void prepare_host() {
  setenv("OMPI_MCA_coll_tuned_use_dynamic_rules", "1", 1);
  setenv("OMPI_MCA_coll_tuned_dynamic_rules_filename", "", 1);
  for (mpich::Layer layer : {mpich::Layer::generic, mpich::Layer::ch4})
    setenv(std::string(variable_of(layer)).c_str(), "", 1);
}

Outcome run_for_host(const Order& order, bench::Stage& world, const bench::Progress& progress) {
  return HostSession(order, world, progress).run();
}

}  // namespace colltool::tune
