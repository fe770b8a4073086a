#include <fmt/format.h>

#include "base/installation.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "bench/report.hpp"

namespace colltool::bench {
namespace {

std::vector<std::string> case_cells(const Case& test) {
  if (test.bytes == 0) return {test.call.name(), "-", "-"};
  return {test.call.name(), format_size(test.bytes), element_names()[static_cast<int>(test.element)]};
}

std::string percent(double share) { return share >= 10 ? ">999%" : fmt::format("{:.0f}%", share * 100); }

std::string served_by(const Subject& row) {
  if (!row.not_run.empty()) return fmt::format("NOT RUN: {}: {}", row.name(), row.not_run);
  if (row.is_host) return "";
  // What was forced says more, since it has the parameters.
  const std::string served(trim(row.component + " " + row.algorithm));
  if (!row.passed_over.empty()) return served + "; " + row.passed_over;
  return row.forced.starts_with(served) ? row.forced : served;
}

std::string sheet_text(const Sheet& sheet) {
  Table table(sheet.rows.front(), sheet.alignment);
  for (size_t i = 1; i < sheet.rows.size(); ++i) table.add(sheet.rows[i]);
  return table.text();
}

}  // namespace

std::string format_microseconds(double seconds) {
  const double value = seconds * 1e6;
  return fmt::format("{:.{}f}", value, value < 1 ? 3 : value < 10 ? 2 : value < 100 ? 1 : 0);
}

Sheet machine_sheet(const Results& results) {
  const Machine& m = results.machine;
  Sheet sheet = {
      "ll",
      {{"Machine", fmt::format("{}: {}; {}", m.node_name, m.processor, m.system)},
       {"Software", fmt::format("colltool {} over {}{}", version(), m.mpi,
                                m.thread_multiple ? ", with MPI_THREAD_MULTIPLE" : "")},
       {"Ranks",
        fmt::format("{} on {}, on CPUs {}{}{}", m.ranks, counted(m.nodes, "node"), join(m.bindings, " | "),
                    std::ssize(m.bindings) < m.ranks ? " | ..." : "",
                    m.oversubscribed ? "; they outnumber the cores, which slows some MPIs a lot" : "")},
       {"Date", m.date}}};
  if (!m.settings.empty()) sheet.rows.push_back({"Settings", join(m.settings, " ")});
  if (results.root != 0) sheet.rows.push_back({"Root", std::to_string(results.root)});
  if (results.tests != 0) sheet.rows.push_back({"Tests", fmt::format("{} within the work", results.tests)});
  if (results.late_rank >= 0) {
    sheet.rows.push_back({"Late", fmt::format("rank {}, by {} us", results.late_rank,
                                              format_microseconds(results.late_seconds))});
  }
  return sheet;
}

Sheet latency_sheet(const Results& results) {
  Sheet sheet = {"lrlrrrrrl",
                 {{"call", "bytes", "type", "host us", "+-", "colltool us", "+-", "speed-up", "served by"}}};
  for (const LatencyRow& row : results.latency) {
    std::vector<std::string> cells = case_cells(row.test);
    for (const Summary& times : {row.host, row.colltool}) {
      cells.push_back(times.samples == 0 ? "-" : format_microseconds(times.median));
      cells.push_back(times.samples == 0 ? "-" : percent(times.spread()));
    }
    cells.push_back(row.is_compared() ? fmt::format("{:.2f}x", row.speedup()) : "-");
    cells.push_back(served_by(row));
    if (row.not_run.empty() && !row.driver.empty()) cells.back() += ", " + row.driver;
    if (row.not_run.empty() && !row.host_not_run.empty()) cells.back() += "; " + row.host_not_run;
    sheet.rows.push_back(std::move(cells));
  }
  return sheet;
}

Sheet overlap_sheet(const Results& results) {
  Sheet sheet = {"lrlllrrrrrl",
                 {{"call", "bytes", "type", "work", "driver", "call us", "work us", "both us", "overlap",
                   "work slowed", "served by"}}};
  for (const OverlapRow& row : results.overlap) {
    std::vector<std::string> cells = case_cells(row.test);
    cells.insert(cells.end(), {row.work_kind, row.is_host ? row.name() : row.driver});
    if (row.not_run.empty()) {
      cells.insert(cells.end(), {format_microseconds(row.communication), format_microseconds(row.work),
                                 format_microseconds(row.both), percent(row.overlap()),
                                 fmt::format("{:+.0f}%", row.work_slowdown() * 100)});
    }
    cells.resize(sheet.alignment.size() - 1, "-");
    cells.push_back(served_by(row));
    sheet.rows.push_back(std::move(cells));
  }
  return sheet;
}

std::vector<std::string> speedup_sentences(const Results& results) {
  std::vector<std::string> sentences;
  for (const MeanSpeedup& mean : results.mean_speedups()) {
    sentences.push_back(fmt::format(
        "{}: {:.2f}x the speed of the host MPI (geometric mean of {}; worst {:.2f}x, {})", mean.name,
        mean.geometric_mean, counted(mean.cases, "case"), mean.worst->speedup(), mean.worst->test.label()));
  }
  return sentences;
}

std::string as_text(const Results& results) {
  std::string text = sheet_text(machine_sheet(results));
  if (!results.latency.empty()) {
    text += "\nLatency: the slowest rank's median, with half the distance between the quartiles\n";
    text += sheet_text(latency_sheet(results));
  }
  if (!results.overlap.empty()) {
    text += "\nOverlap: the call alone, a fixed amount of work alone, and the work between start and wait\n";
    text += sheet_text(overlap_sheet(results));
  }
  text += "\n";
  for (const std::string& sentence : speedup_sentences(results)) text += printable(sentence) + "\n";
  return text + "The result of every call was checked.\n";
}

}  // namespace colltool::bench
