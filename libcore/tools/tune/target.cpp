#include "tune/target.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "reports/reader.hpp"

namespace colltool::tune {
namespace {

struct Usage {
  std::array<uint64_t, 3> calls_by_form{};
  std::vector<std::pair<Range, double>> shares;
};

std::map<std::pair<int, Collective>, Usage> usages_in(const observe::Report& report,
                                                      const std::string& path) {
  std::map<std::pair<int, Collective>, Usage> usages;
  for (const observe::ReportRow& row : report.calls) {
    const std::optional<bench::Call> call = bench::find_call(row.collective);
    if (!call) {
      reports::refuse_report(
          path, fmt::format("entry {} of \"calls\" has the unknown collective '{}'",
                            &row - report.calls.data() + 1, printable(row.collective.substr(0, 60))));
    }
    const bool is_sized = has_message_size(call->collective);
    if (row.ranks < 2 || row.count == 0 || (is_sized && row.max_bytes == 0))
      continue;  // No algorithm runs for these.
    Usage& usage = usages[{row.ranks, call->collective}];
    usage.calls_by_form[static_cast<int>(call->form)] += row.count;
    usage.shares.emplace_back(is_sized ? Range{row.min_bytes, row.max_bytes} : Range{},
                              std::max(row.share - row.share_of(row.wait_seconds), 0.0));
  }
  return usages;
}

}  // namespace

void check_mpi_of_report(const observe::Report& report, const std::string& path,
                         const std::string& measured) {
  if (report.mpi.empty() || report.mpi == measured) return;
  throw Error(
      fmt::format("{}: the program ran on '{}', but this would measure '{}'; start tune with the "
                  "launcher of the program's MPI, or name that with --launcher",
                  printable(path), printable(report.mpi.substr(0, 200)), printable(measured)));
}

std::vector<Target> targets_in_report(const observe::Report& report, const std::string& path) {
  std::vector<Target> targets;
  for (auto& [key, usage] : usages_in(report, path)) {
    const auto& counts = usage.calls_by_form;
    const auto form = static_cast<Form>(std::max_element(counts.begin(), counts.end()) - counts.begin());
    std::sort(usage.shares.begin(), usage.shares.end());
    const size_t first = targets.size();
    for (const auto& [range, share] : usage.shares) {
      if (targets.size() > first && (range.min == 0 || range.min - 1 <= targets.back().bytes.max)) {
        targets.back().bytes.max = std::max(targets.back().bytes.max, range.max);
        targets.back().share += share;
      } else {
        targets.push_back({{key.second, form}, key.first, range, share});
      }
    }
  }
  std::ranges::stable_sort(targets, std::greater(), &Target::share);
  return targets;
}

std::vector<double> shares_of_time(const std::vector<Target>& targets, std::vector<double> efforts) {
  constexpr double by_share = 0.9;  // The rest keeps a cheap call from getting none.
  double all_shares = 0, all_efforts = 0;
  for (size_t i = 0; i < targets.size(); ++i) {
    all_shares += targets[i].share;
    all_efforts += efforts[i];
  }
  for (size_t i = 0; i < targets.size(); ++i) {
    efforts[i] /= all_efforts;
    if (all_shares > 0) efforts[i] = std::lerp(efforts[i], targets[i].share / all_shares, by_share);
  }
  return efforts;
}

}  // namespace colltool::tune
