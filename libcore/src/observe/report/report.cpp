#include "observe/report/report.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "observe/report/verdict.hpp"

namespace colltool::observe {
namespace {

using Json = nlohmann::json;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json json_of_rows(const std::vector<ReportRow>& rows) {
  auto list = Json::array();
  for (const ReportRow& row : rows) {
    auto sites = Json::array();
    for (const ReportSite& site : row.sites) {
      sites.push_back({{"function", site.place.function},
                       {"file", site.place.file},
                       {"line", site.place.line},
                       {"object", site.object},
                       {"offset", site.offset},
                       {"count", site.count},
                       {"seconds", site.seconds},
                       {"wait_seconds", site.wait_seconds}});
    }
    list.push_back({{"collective", row.collective},
                    {"ranks", row.ranks},
                    {"min_bytes", row.min_bytes},
                    {"max_bytes", row.max_bytes},
                    {"component", row.component},
                    {"algorithm", row.algorithm},
                    {"reason", row.reason},
                    {"count", row.count},
                    {"bytes", row.bytes},
                    {"min_seconds", row.min_seconds},
                    {"mean_seconds", row.mean_seconds},
                    {"max_seconds", row.max_seconds},
                    {"share", row.share},
                    {"wait_seconds", row.wait_seconds},
                    {"unsplit_seconds", row.unsplit_seconds},
                    {"late_ranks", row.late_ranks},
                    {"late_counts", row.late_counts},
                    {"sites", sites},
                    {"gain", or_null(row.gain)},
                    {"usual_seconds", or_null(row.usual_seconds)}});
  }
  return list;
}

// To the microsecond, which halves the file of a large job.
std::vector<double> rounded(std::vector<double> seconds) {
  for (double& value : seconds) value = std::round(value * 1e6) / 1e6;
  return seconds;
}

}  // namespace

void Total::add(const ReportRow& row) {
  count += row.count;
  share += row.share;
  wait_share += row.share_of(row.wait_seconds);
  unsplit_share += row.share_of(row.unsplit_seconds);
}

std::vector<const ReportRow*> Report::rows() const {
  std::vector<const ReportRow*> all;
  for (const auto* list : {&calls, &file_calls}) {
    for (const ReportRow& row : *list) all.push_back(&row);
  }
  std::ranges::stable_sort(all, std::greater(), &ReportRow::share);
  return all;
}

Total Report::total() const {
  Total all;
  for (const ReportRow* row : rows()) all.add(*row);
  return all;
}

std::vector<Total> Report::totals_by_collective() const {
  std::vector<Total> totals;
  for (const ReportRow* row : rows()) {
    const auto found = std::ranges::find(totals, row->collective, &Total::name);
    (found != totals.end() ? *found : totals.emplace_back(Total{row->collective})).add(*row);
  }
  std::ranges::stable_sort(totals, std::greater(), &Total::share);
  return totals;
}

std::optional<Gain> Report::gain() const {
  double own = 0, on_host = 0;
  for (const ReportRow& row : calls) {
    if (!row.gain || !row.usual_seconds) continue;
    // What disturbances added to the row, they would have added on the host MPI too.
    const double share =
        std::min(row.share_of(row.mean_seconds - row.wait_seconds),
                 *row.usual_seconds * static_cast<double>(row.count) * row.ranks / (seconds * ranks));
    own += share;
    on_host += share * *row.gain;
  }
  return own > 0 ? std::optional(Gain{on_host / own, on_host - own}) : std::nullopt;
}

std::string json_of(const Report& report) {
  auto totals = Json::array();
  for (const Total& total : report.totals_by_collective())
    totals.push_back({{"collective", total.name},
                      {"count", total.count},
                      {"share", total.share},
                      {"wait_share", total.wait_share}});
  const std::optional<Gain> gain = report.gain();
  const ByRank& by_rank = report.by_rank;
  const Json all = {{"version", 1},
                    {"program", report.program},
                    {"mpi", report.mpi},
                    {"date", report.date},
                    {"job_id", report.job_id},
                    {"hosts", report.hosts},
                    {"ranks", report.ranks},
                    {"seconds", report.seconds},
                    {"aborted_by", or_null(report.aborted_by)},
                    {"learn", report.has_learned},
                    {"verdict", verdict_on(report)},
                    {"calls", json_of_rows(report.calls)},
                    {"file_calls", json_of_rows(report.file_calls)},
                    {"totals", totals},
                    {"gain", gain ? Json(gain->over_host) : Json()},
                    {"saved_seconds", gain ? Json(gain->saved_share * report.seconds) : Json()},
                    {"by_rank",
                     {{"seconds", rounded(by_rank.seconds)},
                      {"wait_seconds", rounded(by_rank.wait_seconds)},
                      {"late_seconds", rounded(by_rank.late_seconds)},
                      {"times_last", by_rank.times_last}}}};
  return json_text(all) + "\n";
}

}  // namespace colltool::observe
