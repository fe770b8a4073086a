#include "observe/report/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "observe/report/verdict.hpp"

namespace colltool::observe {
namespace {

std::string waiting_in(const Report& report, const Total& total) {
  return report.knows_waiting() && total.unsplit_share < total.share * 0.999
             ? percent(total.wait_share / total.share)
             : "";
}

}  // namespace

Table table_of_totals(const Report& report) {
  Table table({"total of", "calls", "time", "share", "waiting"}, "lrrrr");
  for (const Total& total : report.totals_by_collective())
    table.add({printable(total.name), std::to_string(total.count), duration(total.share * report.seconds),
               percent(total.share), waiting_in(report, total)});
  return table;
}

Table table_of_rows(const Report& report, std::vector<std::string>& notes) {
  constexpr size_t most_late_ranks = 3;
  const auto milliseconds = [](double seconds) { return fmt::format("{:.3f}", seconds * 1e3); };
  std::vector<std::string> header = {"collective", "ranks",  "size",  "component", "algorithm", "calls",
                                     "mean ms",    "max ms", "share", "waiting",   "last"};
  if (report.has_learned) header.emplace_back("gain");
  header.emplace_back("note");
  Table table(header, "lrrllrrrrr");
  std::map<std::string, size_t> numbers;
  for (const ReportRow* row : report.rows()) {
    Total total;
    total.add(*row);
    std::vector<std::string> cells = {
        printable(row->collective),
        std::to_string(row->ranks),
        sizes_of(*row),
        printable(row->component),
        printable(row->algorithm),
        std::to_string(row->count),
        milliseconds(row->mean_seconds),
        milliseconds(row->max_seconds),
        percent(row->share),
        waiting_in(report, total),
        fmt::to_string(fmt::join(
            std::span(row->late_ranks).first(std::min(row->late_ranks.size(), most_late_ranks)), ","))};
    if (report.has_learned) cells.push_back(row->gain ? fmt::format("{:.2f}x", *row->gain) : "");
    if (!row->reason.empty() && numbers.try_emplace(row->reason, notes.size() + 1).second)
      notes.push_back(fmt::format("[{}] {}", notes.size() + 1, printable(row->reason)));
    cells.push_back(row->reason.empty() ? "" : fmt::format("[{}]", numbers[row->reason]));
    table.add(std::move(cells));
  }
  return table;
}

Table table_of_sites(const Report& report, size_t most_sites) {
  std::map<std::pair<std::string, std::string>, Total> by_site;
  for (const ReportRow* row : report.rows()) {
    for (const ReportSite& site : row->sites) {
      Total& total = by_site[{name_of_site(site), row->collective}];
      total.count += site.count;
      total.share += row->share_of(site.seconds);
      total.wait_share += row->share_of(site.wait_seconds);
      if (row->mean_seconds > 0)
        total.unsplit_share += row->share_of(site.seconds) * row->unsplit_seconds / row->mean_seconds;
    }
  }
  std::vector<std::pair<std::pair<std::string, std::string>, Total>> sites(by_site.begin(), by_site.end());
  std::ranges::stable_sort(sites, std::greater(), [](const auto& site) { return site.second.share; });
  sites.resize(std::min(sites.size(), most_sites));
  Table table({"call site", "collective", "calls", "share", "waiting"}, "llrrr");
  for (const auto& [names, total] : sites)
    table.add({names.first, printable(names.second), std::to_string(total.count), percent(total.share),
               waiting_in(report, total)});
  return table;
}

std::string text_of(const Report& report) {
  constexpr size_t most_sites = 10;
  std::string text = join(verdict_on(report), "\n") + "\n";
  if (report.rows().empty()) return text;
  std::vector<std::string> notes;
  text += "\n" + table_of_totals(report).text() + "\n" + table_of_rows(report, notes).text();
  for (const std::string& note : notes) text += note + "\n";
  const Table sites = table_of_sites(report, most_sites);
  return sites.rows().size() > 1 ? text + "\n" + sites.text() : text;
}

}  // namespace colltool::observe
