#include "bench/suite.hpp"

#include <fmt/format.h>

#include <bit>

#include "base/notice.hpp"
#include "base/text.hpp"
#include "bench/machine.hpp"

namespace colltool::bench {
namespace {

struct Job {
  Case test;
  std::vector<Contender> contenders;
  std::optional<WorkKind> work;  // none: latency

  // A sample of overlap is several long calls.
  double weight() const { return contenders.size() * (work ? 4.0 : 1.0); }
};

template <typename T>
std::vector<T> or_else(const std::vector<T>& given, const std::vector<T>& otherwise) {
  return given.empty() ? otherwise : given;
}

std::vector<Case> cases_of(const Suite& suite, const Call& call, bool for_overlap, int ranks) {
  std::vector<uint64_t> sizes = suite.sizes;
  if (sizes.empty()) {
    sizes = for_overlap ? std::vector<uint64_t>{4 << 20}
                        : std::vector<uint64_t>{8, 256, 4 << 10, 64 << 10, 1 << 20};
    const uint64_t blocks = Case{call, 1}.largest_buffer_bytes(ranks);
    for (uint64_t& bytes : sizes) bytes = std::min(bytes, std::bit_floor(default_buffer_bytes / blocks));
  }
  std::vector<Case> cases;
  for (Element element : or_else(suite.elements, {Element::float64})) {
    for (uint64_t bytes : sizes) {
      const Case test = Case::of(call, bytes, element, suite.root);
      if (std::find(cases.begin(), cases.end(), test) == cases.end()) cases.push_back(test);
    }
  }
  return cases;
}

std::vector<Contender> contenders_of(const Suite& suite, const Call& call, bool for_overlap) {
  std::vector<std::optional<rules::Choice>> choices = {std::nullopt};
  if (!suite.filter.is_empty()) {
    const auto forced = suite.filter.choices(registry::process_registry(), call.collective);
    const auto& named = suite.filter.algorithms;
    // Whoever compares all algorithms also wants to see how the rules fare among them.
    if (std::find(named.begin(), named.end(), "all") == named.end()) choices.clear();
    choices.insert(choices.end(), forced.begin(), forced.end());
  }
  std::vector<std::optional<colltool_driver>> drivers(suite.drivers.begin(), suite.drivers.end());
  if (call.form == Form::blocking || (drivers.empty() && !for_overlap)) drivers = {std::nullopt};
  if (drivers.empty())
    drivers = {COLLTOOL_DRIVER_AUTO, COLLTOOL_DRIVER_MANUAL, COLLTOOL_DRIVER_THREAD,
               COLLTOOL_DRIVER_GREQUEST};
  std::vector<Contender> contenders = {{.is_host = true}};
  for (const auto& choice : choices) {
    for (const auto& driver : drivers) contenders.push_back({false, choice, driver});
  }
  return contenders;
}

// Latency comes first, while the driver is still that of the settings.
std::vector<Job> jobs_of(const Suite& suite, int ranks) {
  std::vector<Job> jobs;
  const auto add = [&](const Call& call, std::optional<WorkKind> work) {
    for (const Case& test : cases_of(suite, call, work.has_value(), ranks))
      jobs.push_back({test, contenders_of(suite, call, work.has_value()), work});
  };
  for (const Call& call : suite.calls) {
    if (suite.wants_latency) add(call, std::nullopt);
  }
  for (WorkKind kind : or_else(suite.work_kinds, {WorkKind::sleep, WorkKind::compute})) {
    for (const Call& call : suite.calls) {
      if (suite.wants_overlap && call.form != Form::blocking) add(call, kind);
    }
  }
  return jobs;
}

void check_rank(const char* option, int rank, int ranks) {
  if (rank >= ranks)
    throw SharedError(fmt::format("{} is {}, but the ranks are 0 to {}", option, rank, ranks - 1));
}

}  // namespace

void Suite::prepare(const registry::Registry& registry) {
  const bool were_named = !calls.empty();
  if (!were_named) calls = parse_calls({"blocking", "iallreduce", "ialltoall", "ibcast"});
  if (!wants_latency) std::erase_if(calls, [](const Call& call) { return call.form == Form::blocking; });
  if (calls.empty()) throw UsageError("overlap needs a nonblocking or persistent call, such as iallreduce");
  const bool can_overlap =
      std::any_of(calls.begin(), calls.end(), [](const Call& call) { return call.form != Form::blocking; });
  if (!can_overlap && !drivers.empty())
    throw UsageError("--driver needs a nonblocking or persistent call, such as iallreduce");
  if (!(can_overlap && wants_overlap) && (!work_kinds.empty() || work_seconds > 0 || tests > 0))
    throw UsageError("--work, --work-us and --tests need a call such as iallreduce, and no --only latency");
  if (filter.is_empty()) return;
  std::vector<Collective> collectives;
  collectives.reserve(calls.size());
  for (const Call& call : calls) collectives.push_back(call.collective);
  filter.check(registry, collectives);
  std::vector<std::string> left_out;
  std::erase_if(calls, [&](const Call& call) {
    const bool has_none = filter.choices(registry, call.collective).empty();
    if (has_none) left_out.push_back(call.name());
    return has_none;
  });
  const std::string problem = "the chosen component or algorithm has no " + join(left_out, ", ");
  if (calls.empty()) throw UsageError(problem + "; see `colltool plugins`");
  if (were_named && !left_out.empty()) omission = problem;
}

Results Suite::run(Stage& stage, const Progress& progress) const {
  check_rank("--root", root, stage.ranks());
  check_rank("--late-rank", lateness.rank, stage.ranks());
  const std::vector<Job> jobs = jobs_of(*this, stage.ranks());
  double total_weight = 0;
  const Case* largest = &jobs.front().test;
  for (const Job& job : jobs) {
    total_weight += job.weight();
    if (job.test.largest_buffer_bytes(stage.ranks()) > largest->largest_buffer_bytes(stage.ranks()))
      largest = &job.test;
  }
  check_memory(stage, *largest);
  if (!omission.empty() && stage.rank() == 0) notice(omission);

  Results results = {describe_machine(stage), root, tests, lateness.rank, lateness.seconds};
  const double deadline = stage.line_up() + seconds;
  double weight_left = total_weight;
  for (const Job& job : jobs) {
    progress(1 - weight_left / total_weight, job.test.label() + (job.work ? ", overlap" : ""));
    Trial trial(stage, job.test, lateness);
    const double share = std::max(0.0, deadline - stage.line_up()) * job.weight() / weight_left;
    if (job.work) {
      for (auto& row : measure_overlap(stage, trial, job.contenders, {*job.work, work_seconds, tests}, share))
        results.overlap.push_back(std::move(row));
    } else {
      for (auto& row : measure_latency(stage, trial, job.contenders, share))
        results.latency.push_back(std::move(row));
    }
    weight_left -= job.weight();
  }
  return results;
}

}  // namespace colltool::bench
