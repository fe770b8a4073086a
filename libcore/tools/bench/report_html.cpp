#include <fmt/format.h>

#include <span>

#include "base/text.hpp"
#include "bench/report.hpp"
#include "page/html.hpp"
#include "page/plot.hpp"

namespace colltool::bench {
namespace {

using page::Bar;
using page::Curve;

constexpr size_t work_color = 6, calls_color = 5;
// More curves than this hide one another.
constexpr size_t most_curves = 4;

std::string html_card(const std::string& caption, const Case& test, const std::string& content,
                      bool is_wide = false) {
  const std::string type = test.bytes == 0 ? "" : ", " + element_names()[static_cast<int>(test.element)];
  return page::card(caption + type, content, is_wide);
}

// A card for each run of neighbouring rows that belong together, and then the table.
template <typename Row, typename Together, typename Draw>
std::string html_section(const std::vector<Row>& rows, Together together, Draw draw, const Sheet& sheet) {
  std::string html = "<div class='cards'>\n";
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if(first, rows.end(), [&](const Row& row) { return !together(*first, row); });
    html += draw(std::span<const Row>(first, end));
    first = end;
  }
  return html + "</div><details><summary>All figures</summary>" + page::table(sheet.rows, sheet.alignment) +
         "</details>\n";
}

Curve& curve_named(std::vector<Curve>& curves, const std::string& name) {
  for (Curve& curve : curves) {
    if (curve.name == name) return curve;
  }
  return curves.emplace_back(Curve{name, curves.size()});
}

std::string latency_card(std::span<const LatencyRow> rows) {
  std::vector<Curve> times = {{"host MPI", 0}}, speedups = times;
  std::string keys, refusals;
  for (const LatencyRow& row : rows) {
    const double bytes = row.test.bytes;
    const auto point = [&](const Summary& own) {
      return Curve::Point{bytes, own.median * 1e6, own.lower_quartile * 1e6, own.upper_quartile * 1e6};
    };
    if (row.host_not_run.empty() && (times[0].points.empty() || times[0].points.back().bytes != bytes))
      times[0].points.push_back(point(row.host));
    if (!row.is_compared()) refusals = "<span class='key'>Some cases did not run; the table says why.</span>";
    if (!row.not_run.empty()) continue;
    curve_named(times, row.name()).points.push_back(point(row.colltool));
    Curve& gains = curve_named(speedups, row.name());
    if (row.is_compared()) gains.points.push_back({bytes, row.speedup(), row.speedup(), row.speedup()});
  }
  if (speedups.size() > most_curves + 1) {
    speedups.erase(speedups.begin());
    return html_card(rows[0].test.call.name(), rows[0].test,
                     "Speed-up over the host MPI; the best at each size is framed." +
                         page::ratio_grid({"host MPI, µs", 0, times[0].points}, speedups) + refusals,
                     /*is_wide=*/true);
  }
  for (const Curve& curve : times) keys += page::key(curve.color, curve.name);
  return html_card(rows[0].test.call.name(), rows[0].test,
                   curve_chart("Latency in µs (lower is better)", times, false) +
                       curve_chart("Speed-up over the host MPI", speedups, true) + "<br/>" + keys + refusals);
}

std::string overlap_card(std::span<const OverlapRow> rows) {
  std::vector<Bar> bars;
  for (const OverlapRow& row : rows) {
    if (!row.not_run.empty()) {
      bars.push_back({row.name(), {}, 0, "not run; see the table"});
      continue;
    }
    const double working = std::min(row.work_within, row.both);
    bars.push_back(
        {row.name(),
         {{working, work_color}, {row.both - working, calls_color}},
         row.communication + row.work,
         fmt::format("{} µs, {:.0f}% overlap", format_microseconds(row.both), row.overlap() * 100)});
  }
  const std::string title =
      fmt::format("With {} µs of {} (shorter is better)", format_microseconds(rows[0].work),
                  rows[0].work_kind == "sleep" ? "sleep" : "computing");
  return html_card(rows[0].test.label(), rows[0].test,
                   bar_chart(title, bars) + page::key(work_color, "in the work") +
                       page::key(calls_color, "in start, test and wait") +
                       "<span class='key'>| call alone plus work alone</span>");
}

std::string overall_speedups(const Results& results) {
  std::vector<MeanSpeedup> means = results.mean_speedups();
  std::string html;
  if (means.size() <= most_curves) {
    for (const std::string& sentence : speedup_sentences(results))
      html += page::element("p", sentence, "lead");
    return html;
  }
  std::ranges::stable_sort(means, std::greater(), &MeanSpeedup::geometric_mean);
  Table table({"choice", "speed-up", "cases", "worst", "in"}, "lrrr");
  for (const MeanSpeedup& mean : means) {
    table.add({mean.name, fmt::format("{:.2f}x", mean.geometric_mean), std::to_string(mean.cases),
               fmt::format("{:.2f}x", mean.worst->speedup()), mean.worst->test.label()});
  }
  return "<details><summary>Geometric means of the speed-up, over the cases that each choice can "
         "run</summary>" +
         page::table(table) + "</details>\n";
}

}  // namespace

std::string as_html(const Results& results) {
  std::string html = overall_speedups(results);
  const Sheet machine = machine_sheet(results);
  html += page::table(machine.rows, machine.alignment, /*has_header_row=*/false);
  if (!results.latency.empty()) {
    html +=
        "<h2>Latency and speed-up</h2><p>The slowest rank's time for one call: medians, in plots with "
        "whiskers to "
        "the quartiles. The contenders took turns, and the result of every call was checked.</p>\n";
    const auto together = [](const LatencyRow& a, const LatencyRow& b) {
      return a.test.call == b.test.call && a.test.element == b.test.element;
    };
    html += html_section(results.latency, together, latency_card, latency_sheet(results));
  }
  if (!results.overlap.empty()) {
    html +=
        "<h2>Overlap</h2><p>Each bar is a call with a fixed amount of work between its start and its wait. "
        "With no overlap it would end at the tick. Computing can hide a call only if a core is spare.</p>\n";
    const auto together = [](const OverlapRow& a, const OverlapRow& b) {
      return a.test == b.test && a.work_kind == b.work_kind;
    };
    html += html_section(results.overlap, together, overlap_card, overlap_sheet(results));
  }
  return page::whole_page("colltool nbc-bench", html);
}

}  // namespace colltool::bench
