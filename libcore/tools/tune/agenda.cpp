#include "tune/agenda.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "base/files.hpp"
#include "base/mpi_library.hpp"
#include "base/notice.hpp"
#include "reports/reader.hpp"

namespace colltool::tune {

using bench::SharedError;
using bench::Stage;

namespace {

std::vector<Target> reported_targets(const Order& order, Stage& world) {
  const std::string report = world.from_first_rank([&] {
    std::string bytes = read_file(order.report, reports::file_bytes_limit);
    const observe::Report parsed = reports::parse_report(bytes, order.report);
    targets_in_report(parsed, order.report);  // so that only one rank finds its faults
    check_mpi_of_report(parsed, order.report, mpi_version());
    return bytes;
  });
  std::vector<Target> targets = targets_in_report(reports::parse_report(report, order.report), order.report);
  std::erase_if(targets, [&](const Target& target) {
    const auto is_its = [&](const bench::Call& call) { return call.collective == target.call.collective; };
    const auto& counts = order.rank_counts;
    if (!order.calls.empty() && std::none_of(order.calls.begin(), order.calls.end(), is_its)) return true;
    if (!counts.empty() && std::find(counts.begin(), counts.end(), target.ranks) == counts.end()) return true;
    if (target.ranks > world.ranks() && world.rank() == 0)
      notice(fmt::format("the report's calls on {0} ranks are left out; they need -n {0}", target.ranks));
    return target.ranks > world.ranks();
  });
  return targets;
}

}  // namespace

std::vector<Target> ordered_targets(const Order& order, Stage& world) {
  std::vector<Target> targets;
  for (int ranks : order.rank_counts.empty() ? std::vector{world.ranks()} : order.rank_counts) {
    if (ranks > world.ranks())
      throw SharedError(fmt::format("--ranks has {}, but only {} were started", ranks, world.ranks()));
    for (const bench::Call& call : order.calls.empty() ? bench::parse_calls({"blocking"}) : order.calls)
      targets.push_back({call, ranks});
  }
  return order.report.empty() ? targets : reported_targets(order, world);
}

uint64_t largest_size_for(const Target& target) {
  constexpr uint64_t usual = 4 << 20;
  const uint64_t wanted =
      target.bytes.max == rules::unbounded ? std::max(usual, target.bytes.min) : target.bytes.max;
  const uint64_t blocks = bench::Case{target.call, 1}.largest_buffer_bytes(target.ranks);
  return std::max<uint64_t>(8, std::min(wanted, std::bit_floor(bench::default_buffer_bytes / blocks)));
}

void share_time(Stage& world, const std::vector<const Task*>& tasks, double until,
                const std::function<void(size_t, double)>& work) {
  if (tasks.empty()) return;
  std::vector<double> efforts;
  std::vector<Target> targets;
  for (const Task* task : tasks) {
    efforts.push_back(task->stage->has_this_rank() ? task->problem.effort() : 0);
    targets.push_back(task->target);
  }
  world.take_largest(efforts);
  efforts = shares_of_time(targets, efforts);
  world.take_largest(efforts);  // Ranks that rounded differently would go different ways.
  for (size_t i = 0; i < tasks.size(); ++i) {
    const double seconds_left = std::max(0.0, until - world.line_up());
    std::string problem;
    try {
      if (tasks[i]->stage->has_this_rank())
        work(i, seconds_left * efforts[i] / std::accumulate(efforts.begin() + i, efforts.end(), 0.0));
    } catch (const SharedError& error) {
      problem = error.what();  // So far it is shared only within the stage.
    }
    if (tasks[i]->target.ranks < world.ranks()) world.rest();
    problem = world.first_text(problem);
    if (!problem.empty()) throw SharedError(problem);
  }
}

}  // namespace colltool::tune
