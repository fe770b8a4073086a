#include <fmt/format.h>

#include <span>

#include "base/text.hpp"
#include "bench/plot.hpp"
#include "bench/report.hpp"

namespace colltool::bench {
namespace {

constexpr const char* page_head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/><meta name="viewport" content="width=device-width"/>
<title>colltool nbc-bench</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1180px; margin: 2em auto; padding: 0 1em; }
.lead { font-size: 1.15em; font-weight: 600; margin: .4em 0; }
.cards { display: flex; flex-wrap: wrap; gap: 12px; margin: 1em 0; }
figure { margin: 0; padding: 10px; border: 1px solid #8884; border-radius: 6px; width: 544px; max-width: 90vw; }
figcaption { font-weight: 600; }
.key { font-size: 13px; margin-right: 1.2em; display: inline-block; }
.key i { display: inline-block; width: .8em; height: .8em; margin-right: .35em; }
svg { max-width: 100%; font-size: 11px; }
svg text { fill: currentColor; }
svg .title { font-size: 12px; }
svg polyline { fill: none; stroke-width: 2; }
svg .grid { stroke: #8884; }
svg .mark { stroke: currentColor; stroke-width: 1.5; }
details { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 14px 2px 0; text-align: left; vertical-align: top; }
.r { text-align: right; }
</style></head><body>
<h1>colltool nbc-bench</h1>
)";

constexpr size_t work_color = 6, calls_color = 5;

std::string html_table(const Sheet& sheet, bool has_header) {
  std::string html = "<table>";
  for (size_t row = 0; row < sheet.rows.size(); ++row) {
    html += "<tr>";
    for (size_t column = 0; column < sheet.rows[row].size(); ++column) {
      html += fmt::format("<{0}{1}>{2}</{0}>", (has_header ? row : column) == 0 ? "th" : "td",
                          sheet.alignment[column] == 'r' ? " class='r'" : "",
                          escape_xml(sheet.rows[row][column]));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string html_key(size_t color, const std::string& name) {
  return fmt::format("<span class='key'><i style='background:{}'></i>{}</span>", series_color(color),
                     escape_xml(name));
}

std::string html_card(const std::string& caption, const Case& test, const std::string& content) {
  const std::string type = test.bytes == 0 ? "" : ", " + element_names()[static_cast<int>(test.element)];
  return fmt::format("<figure><figcaption>{}{}</figcaption>{}</figure>\n", escape_xml(caption), type,
                     content);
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
  return html + "</div><details><summary>All figures</summary>" + html_table(sheet, true) + "</details>\n";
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
  for (const Curve& curve : times) keys += html_key(curve.color, curve.name);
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
                   bar_chart(title, bars) + html_key(work_color, "in the work") +
                       html_key(calls_color, "in start, test and wait") +
                       "<span class='key'>| call alone plus work alone</span>");
}

}  // namespace

std::string as_html(const Results& results) {
  std::string html = page_head;
  for (const std::string& sentence : speedup_sentences(results))
    html += "<p class='lead'>" + escape_xml(sentence) + "</p>\n";
  html += html_table(machine_sheet(results), false);
  if (!results.latency.empty()) {
    html +=
        "<h2>Latency and speed-up</h2><p>The slowest rank's time for one call: medians, with whiskers to "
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
  return html + "</body></html>\n";
}

}  // namespace colltool::bench
