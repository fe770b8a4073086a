#include "reports/report_page.hpp"

#include <fmt/format.h>

#include <numeric>

#include "observe/report/tables.hpp"
#include "observe/report/verdict.hpp"
#include "page/html.hpp"
#include "page/plot.hpp"
#include "reports/comparison.hpp"

namespace colltool::reports {
namespace {

using observe::duration;
using observe::Report;

constexpr size_t unsplit_color = 0, own_color = 1, waiting_color = 2, late_color = 5;

// Nothing where there is only one report.
std::string letter_of(std::span<const Report> reports, size_t index) {
  return reports.size() == 1 ? "" : index == 0 ? "A: " : "B: ";
}

std::string time_card(std::span<const Report> reports, bool by_size) {
  constexpr size_t most_groups = 24;
  constexpr double width = 1150;
  const std::vector<Group> groups = group_calls(reports, by_size);
  std::vector<page::Bar> bars;
  bool has_unsplit = false;
  for (const Group& group : std::span(groups).first(std::min(groups.size(), most_groups))) {
    for (size_t index = 0; index < reports.size(); ++index) {
      const Times& times = group.times[index];
      has_unsplit |= times.unsplit_seconds > 0;
      const std::string share =
          reports[index].seconds > 0 ? ", " + observe::percent(times.seconds / reports[index].seconds) : "";
      bars.push_back({index == 0 ? group.name() : "",
                      {{std::max(times.seconds - times.wait_seconds - times.unsplit_seconds, 0.0), own_color},
                       {times.wait_seconds, waiting_color},
                       {times.unsplit_seconds, unsplit_color}},
                      0,
                      letter_of(reports, index) + duration(times.seconds) + share});
    }
  }
  const std::string title =
      "The mean over all ranks, and its share of the run" +
      (groups.size() > most_groups ? fmt::format("; the costliest {} of {}", most_groups, groups.size())
                                   : "");
  return page::card(by_size ? "By collective, size and ranks" : "By collective",
                    bar_chart(title, bars, width) + "<br/>" + page::key(own_color, "the collective itself") +
                        page::key(waiting_color, "waiting for the last rank") +
                        (has_unsplit ? page::key(unsplit_color, "not split") : ""),
                    /*is_wide=*/true);
}

Table table_of_late_ranks(const observe::ByRank& by_rank) {
  constexpr size_t most_ranks = 5;
  std::vector<size_t> ranks(by_rank.seconds.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, std::greater(), [&](size_t rank) { return by_rank.late_seconds[rank]; });
  std::erase_if(ranks, [&](size_t rank) { return by_rank.times_last[rank] == 0; });
  Table table({"rank", "kept others waiting", "times last", "waited itself"}, "rrrr");
  for (const size_t rank : std::span(ranks).first(std::min(ranks.size(), most_ranks)))
    table.add({std::to_string(rank), duration(by_rank.late_seconds[rank]),
               std::to_string(by_rank.times_last[rank]), duration(by_rank.wait_seconds[rank])});
  return table;
}

std::string rank_cards(const Report& report, const std::string& letter) {
  if (!report.knows_waiting())
    return page::element(
        "p", letter + "This report has no waiting: its job was aborted, or ran under an earlier release.");
  const observe::ByRank& ranks = report.by_rank;
  return "<div class='cards'>" +
         page::card(letter + "Who waited",
                    page::column_chart("Time spent waiting for the last rank", ranks.wait_seconds, "rank",
                                       waiting_color, duration)) +
         page::card(letter + "Who was waited for",
                    page::column_chart("Time for which it was the last, and another waited",
                                       ranks.late_seconds, "rank", late_color, duration)) +
         "</div>" + page::table(table_of_late_ranks(ranks));
}

std::string verdict_in(std::span<const Report> reports) {
  std::string html;
  for (const std::string& line : reports.size() == 1 ? verdict_on(reports[0]) : verdict_on_change(reports))
    html += page::element("p", line, html.empty() ? "lead" : "");
  return html;
}

std::string all_rows(const Report& report, const std::string& letter) {
  std::vector<std::string> notes;
  std::string html = "<details>" + page::element("summary", letter + "All rows, with their algorithms") +
                     page::table(table_of_rows(report, notes));
  for (const std::string& note : notes) html += page::element("div", note);
  return html + "</details>\n";
}

}  // namespace

std::string page_of(std::span<const Report> reports, const std::vector<std::string>& names) {
  constexpr size_t most_sites = 40;
  const Table facts = table_of_facts(reports, names);
  std::string html =
      verdict_in(reports) + page::table(facts.rows(), facts.alignment(), /*has_header_row=*/false);
  html += "<h2>Time in collectives</h2><div class='cards'>" + time_card(reports, false) +
          time_card(reports, true) + "</div>\n";
  if (reports.size() > 1) html += page::table(table_of_changes(reports, true));
  for (size_t index = 0; index < reports.size(); ++index)
    html += all_rows(reports[index], letter_of(reports, index));
  html += "<h2>Waiting by rank</h2>\n";
  for (size_t index = 0; index < reports.size(); ++index)
    html += rank_cards(reports[index], letter_of(reports, index));
  html += "<h2>Call sites</h2>\n";
  for (size_t index = 0; index < reports.size(); ++index) {
    const Table sites = table_of_sites(reports[index], most_sites);
    if (reports.size() > 1) html += page::element("h3", letter_of(reports, index) + names[index]);
    html += sites.rows().size() > 1 ? page::table(sites) : page::element("p", "This report has none.");
  }
  return page::whole_page("colltool report", html);
}

}  // namespace colltool::reports
