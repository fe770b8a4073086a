#include "observe/report/publish.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/files.hpp"
#include "base/job_name.hpp"
#include "base/notice.hpp"
#include "node/segment.hpp"
#include "observe/report/tables.hpp"

namespace colltool::observe {
namespace {

std::string report_path(const Settings& settings, bool is_spawned) {
  std::filesystem::path path = expand_file_name(settings.text("report_file"));
  std::error_code ignored;
  if (path.empty() || !is_spawned || std::filesystem::is_other(path, ignored)) return path;
  const std::string extension = path.extension();
  return path.replace_extension(fmt::format("spawned-{:012x}{}", node::random_word() >> 16, extension));
}

// A compiler may have made several calls of one in the source.
std::vector<ReportSite> sites_of(const RowSum& row, Symbols& symbols) {
  constexpr size_t most_sites = 32;
  const auto processes = static_cast<double>(row.processes);
  std::vector<ReportSite> sites;
  for (const auto& [address, sum] : row.sites) {
    if (address.first.empty()) continue;
    const SourcePlace place = symbols.place_of(address.first, address.second);
    const auto same = place.line != 0 ? std::ranges::find(sites, place, &ReportSite::place) : sites.end();
    ReportSite& site =
        same != sites.end() ? *same : sites.emplace_back(ReportSite{place, address.first, address.second});
    site.count += sum.most_calls;
    site.seconds += sum.seconds / processes;
    site.wait_seconds += sum.wait_seconds / processes;
  }
  std::ranges::stable_sort(sites, std::greater(), &ReportSite::seconds);
  sites.resize(std::min(sites.size(), most_sites));
  return sites;
}

ReportRow row_of(const RowKey& key, const RowSum& sum, const JobSum& job, Symbols& symbols) {
  const CallKind kind{key.kind};
  const auto processes = static_cast<double>(sum.processes);
  ReportRow row{kind.name(),
                key.ranks,
                sum.min_bytes,
                sum.max_bytes,
                key.algorithm.first,
                key.algorithm.second,
                key.reason,
                sum.calls,
                sum.bytes,
                sum.min_seconds,
                sum.seconds / processes,
                sum.max_seconds,
                sum.seconds / job.process_seconds,
                sum.wait_seconds / processes,
                sum.unsplit_seconds / processes};
  for (const auto& [times, rank] : sum.late_ranks) {
    row.late_ranks.push_back(rank);
    row.late_counts.push_back(times);
  }
  row.sites = sites_of(sum, symbols);
  const uint64_t usual_bytes =
      has_message_size(kind.collective()) ? sum.bytes / std::max<uint64_t>(sum.calls, 1) : 0;
  const auto trial = trial_against_host(job.lessons, kind, key.ranks, usual_bytes, key.algorithm);
  if (trial && key.reason != exact_sum_note) {
    row.gain = trial->gain;
    row.usual_seconds = trial->seconds;
  }
  return row;
}

}  // namespace

void fill_report(Report& report, const JobSum& sum) {
  report.hosts.assign(sum.hosts.begin(), sum.hosts.end());
  report.seconds = sum.process_seconds / sum.ranks;
  Symbols symbols;
  for (const auto& [key, row] : sum.rows)
    (CallKind{key.kind}.is_on_file() ? report.file_calls : report.calls)
        .push_back(row_of(key, row, sum, symbols));
  for (auto* rows : {&report.calls, &report.file_calls})
    std::ranges::stable_sort(*rows, std::greater(), &ReportRow::share);
  if (report.aborted_by) return;

  std::vector<RankSum> ranks = sum.by_rank;
  std::ranges::sort(ranks, {}, &RankSum::rank);
  for (const RankSum& rank : ranks) {
    report.by_rank.seconds.push_back(rank.seconds);
    report.by_rank.wait_seconds.push_back(rank.wait_seconds);
    report.by_rank.late_seconds.push_back(rank.late_seconds);
    report.by_rank.times_last.push_back(rank.times_last);
  }
}

void publish(const Report& report, const Settings& settings, bool is_spawned) {
  bool prints = settings.flag("report");
  try {
    if (const std::string file = report_path(settings, is_spawned); !file.empty())
      write_file(file, json_of(report));
  } catch (const Error& error) {
    notice(std::string("error: ") + error.what() + "; here is the report instead");
    prints = true;
  }
  if (prints) std::fputs(text_of(report).c_str(), stderr);
}

}  // namespace colltool::observe
