#include "observe/report_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/table.hpp"
#include "base/text.hpp"

namespace colltool::observe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReportKey, collective, ranks, size_class, component, algorithm, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, calls, bytes, min_bytes, max_bytes, processes, seconds, min_seconds,
                                   max_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, ranks, process_seconds, rows)

namespace {

using ReportRow = std::pair<const ReportKey, Tally>;

std::vector<const ReportRow*> costliest_first(const Report& report) {
  std::vector<const ReportRow*> rows;
  rows.reserve(report.rows.size());
  for (const ReportRow& row : report.rows) rows.push_back(&row);
  std::stable_sort(rows.begin(), rows.end(), [](const ReportRow* a, const ReportRow* b) {
    return a->second.seconds > b->second.seconds;
  });
  return rows;
}

}  // namespace

void Report::merge(const Report& other) {
  ranks += other.ranks;
  process_seconds += other.process_seconds;
  for (const auto& [key, theirs] : other.rows) {
    const auto [row, is_new] = rows.try_emplace(key, theirs);
    if (is_new) continue;
    const Tally ours = row->second;
    row->second = {ours.calls + theirs.calls,
                   ours.bytes + theirs.bytes,
                   std::min(ours.min_bytes, theirs.min_bytes),
                   std::max(ours.max_bytes, theirs.max_bytes),
                   ours.processes + theirs.processes,
                   ours.seconds + theirs.seconds,
                   std::min(ours.min_seconds, theirs.min_seconds),
                   std::max(ours.max_seconds, theirs.max_seconds)};
  }
}

std::string Report::serialize() const { return json_text(nlohmann::json(*this), -1); }

Report Report::deserialize(const std::string& text) { return nlohmann::json::parse(text).get<Report>(); }

std::string Report::table() const {
  Table table({"collective", "ranks", "size", "component", "algorithm", "calls", "bytes", "min ms", "mean ms",
               "max ms", "share", "note"},
              "lrrllrrrrrr");
  const auto milliseconds = [](double seconds) { return fmt::format("{:.3f}", seconds * 1e3); };
  const auto share = [&](double seconds) { return fmt::format("{:.1f}%", 100 * seconds / process_seconds); };
  std::vector<std::string> notes;
  uint64_t calls = 0;
  uint64_t served = 0;
  double seconds = 0;
  for (const ReportRow* row : costliest_first(*this)) {
    const auto& [key, tally] = *row;
    calls += tally.calls;
    served += key.component != "native" ? tally.calls : 0;
    seconds += tally.seconds;
    auto note = std::find(notes.begin(), notes.end(), key.reason);
    if (note == notes.end() && !key.reason.empty()) note = notes.insert(note, key.reason);
    table.add({key.collective, std::to_string(key.ranks),
               format_size(tally.min_bytes) +
                   (tally.max_bytes != tally.min_bytes ? "-" + format_size(tally.max_bytes) : ""),
               key.component, key.algorithm, std::to_string(tally.calls), std::to_string(tally.bytes),
               milliseconds(tally.min_seconds),
               milliseconds(tally.seconds / static_cast<double>(tally.processes)),
               milliseconds(tally.max_seconds), share(tally.seconds),
               key.reason.empty() ? "" : fmt::format("[{}]", note - notes.begin() + 1)});
  }
  std::string text = fmt::format(
      "colltool served {} of {} collective calls. Collectives took {} of the run ({:.3f} s on {}).\n", served,
      calls, share(seconds), process_seconds / ranks, counted(ranks, "rank"));
  if (!rows.empty()) text += table.text();
  for (size_t index = 0; index < notes.size(); ++index)
    text += fmt::format("[{}] {}\n", index + 1, printable(notes[index]));
  return text;
}

std::string Report::json() const {
  auto calls = nlohmann::json::array();
  for (const ReportRow* row : costliest_first(*this)) {
    const auto& [key, tally] = *row;
    calls.push_back({{"collective", key.collective},
                     {"ranks", key.ranks},
                     {"min_bytes", tally.min_bytes},
                     {"max_bytes", tally.max_bytes},
                     {"component", key.component},
                     {"algorithm", key.algorithm},
                     {"reason", key.reason},
                     {"count", tally.calls},
                     {"bytes", tally.bytes},
                     {"min_seconds", tally.min_seconds},
                     {"mean_seconds", tally.seconds / static_cast<double>(tally.processes)},
                     {"max_seconds", tally.max_seconds},
                     {"share", tally.seconds / process_seconds}});
  }
  const nlohmann::json all = {
      {"version", 1}, {"mpi", mpi}, {"ranks", ranks}, {"seconds", process_seconds / ranks}, {"calls", calls}};
  return json_text(all) + "\n";
}

}  // namespace colltool::observe
