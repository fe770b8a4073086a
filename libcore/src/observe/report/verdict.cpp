#include "observe/report/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"

namespace colltool::observe {
namespace {

constexpr double share_worth_a_look = 0.02;

std::string last_part_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

double share_in_files(const Report& report) {
  Total total;
  for (const ReportRow& row : report.file_calls) total.add(row);
  return total.share;
}

std::string time_taken(const Report& report) {
  uint64_t calls = 0, served = 0, alone = 0;
  for (const ReportRow& row : report.calls) {
    (row.ranks > 1 ? calls : alone) += row.count;
    if (row.ranks > 1 && row.component != "native") served += row.count;
  }
  return fmt::format(
      "colltool served {} of {} collective calls{}. Collectives took {} of the run ({:.3f} s on {}){}.",
      served, calls, alone != 0 ? fmt::format(", not counting {} on one rank", alone) : "",
      percent(report.total().share), report.seconds, counted(report.ranks, "rank"),
      report.file_calls.empty() ? "" : fmt::format(", {} in MPI-IO", percent(share_in_files(report))));
}

// The rank that kept the others waiting for longest, if it stands out.
std::optional<int> culprit(const Report& report) {
  const std::vector<double>& late = report.by_rank.late_seconds;
  const double all = std::accumulate(late.begin(), late.end(), 0.0);
  const auto most = std::ranges::max_element(late);
  const bool stands_out =
      all > 0 && *most >= all * std::clamp(4.0 / static_cast<double>(late.size()), 0.1, 0.7);
  return stands_out ? std::optional<int>(most - late.begin()) : std::nullopt;
}

std::string room_left(const Report& report) {
  const Total total = report.total();
  const std::optional<int> rank = culprit(report);
  std::string text = fmt::format(
      "Of that time, {} was waiting for the last rank{}. No library can shorten that, so any could save at "
      "most {} of the run.",
      percent(total.wait_share / total.share), rank ? fmt::format(", above all for rank {}", *rank) : "",
      percent(total.share - total.wait_share));
  if (total.unsplit_share > total.share / 20)
    text += fmt::format(" {} of the run could not be split, and may be waiting too.",
                        percent(total.unsplit_share));
  return text;
}

std::string measured_gain(const Report& report) {
  const std::optional<Gain> gain = report.gain();
  if (!gain) return "No gain was measured: the calls were too few, or rules had decided.";
  return fmt::format(
      "Where it was measured, the collectives themselves ran {:.2f}x as fast as the host MPI's. That {} {}, "
      "or {} of the run.",
      gain->over_host, gain->saved_share >= 0 ? "saved" : "cost",
      duration(std::abs(gain->saved_share) * report.seconds), percent(std::abs(gain->saved_share)));
}

std::string called_at(const ReportRow& row, double ReportSite::*seconds) {
  const std::string name = "the " + printable(row.collective);
  return row.sites.empty() ? name
                           : name + " in " + name_of_site(*std::ranges::max_element(row.sites, {}, seconds));
}

std::string next_step(const Report& report) {
  const Total total = report.total();
  if (total.share < share_worth_a_look) return "Next: look elsewhere; collectives hardly matter to this run.";
  const std::vector<const ReportRow*> rows = report.rows();
  if (total.wait_share > total.share / 2) {
    const ReportRow& row = **std::ranges::max_element(
        rows, {}, [](const ReportRow* each) { return each->share_of(each->wait_seconds); });
    return fmt::format(
        "Next: balance the work before {}{}.", called_at(row, &ReportSite::wait_seconds),
        row.late_ranks.empty() ? "" : fmt::format(", where rank {} is most often last", row.late_ranks[0]));
  }
  const ReportRow& row = **std::ranges::max_element(
      rows, {}, [](const ReportRow* each) { return each->share - each->share_of(each->wait_seconds); });
  const std::string costliest = called_at(row, &ReportSite::seconds);
  if (share_in_files(report) > total.share / 2)
    return fmt::format("Next: tune the file system's striping and MPI-IO's hints for {}.", costliest);
  // No trial can change these.
  if (row.component == "native" && !row.reason.empty() && !row.reason.starts_with("chosen by") &&
      row.reason != exact_sum_note)
    return fmt::format("Next: see to {}, which is left to the host MPI because {}.", costliest,
                       printable(row.reason));
  if (!report.has_learned)
    return "Next: run with --learn=FILE, which tries other algorithms and measures the gain over the host "
           "MPI.";
  return fmt::format(
      "Next: make fewer or shorter calls, beginning with {}; `colltool tune --from` also tries parameters.",
      costliest);
}

}  // namespace

std::vector<std::string> verdict_on(const Report& report) {
  std::vector<std::string> lines = {time_taken(report)};
  if (report.aborted_by) {
    lines.push_back(
        fmt::format("Rank {} ended the job, and these are its own calls alone.", *report.aborted_by));
    return lines;
  }
  if (report.knows_waiting() && report.total().share > 0) lines.push_back(room_left(report));
  if (report.has_learned) lines.push_back(measured_gain(report));
  lines.push_back(next_step(report));
  return lines;
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string duration(double seconds) {
  if (seconds >= 999.5) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3)
                              : fmt::format("{:.3g} us", seconds * 1e6);
}

std::string sizes_of(const ReportRow& row) {
  return format_size(row.min_bytes) +
         (row.max_bytes != row.min_bytes ? "-" + format_size(row.max_bytes) : "");
}

std::string name_of_site(const ReportSite& site) {
  constexpr size_t most_name_bytes = 60;
  const SourcePlace& place = site.place;
  std::string function = place.function;
  if (function.size() > most_name_bytes)
    function = function.substr(0, character_start(function, most_name_bytes)) + "...";
  const std::string where = !place.file.empty() ? fmt::format("{}:{}", last_part_of(place.file), place.line)
                            : !site.object.empty()
                                ? fmt::format("{}+{:#x}", last_part_of(site.object), site.offset)
                                : "an unknown place";
  return printable(function.empty() ? where : fmt::format("{} ({})", function, where));
}

}  // namespace colltool::observe
