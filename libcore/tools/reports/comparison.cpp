#include "reports/comparison.hpp"

#include <fmt/format.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "observe/report/verdict.hpp"

namespace colltool::reports {
namespace {

using observe::duration;
using observe::Report;

// An older report has no waiting to leave out.
bool all_know_waiting(std::span<const Report> reports) {
  return std::ranges::all_of(reports, &Report::knows_waiting);
}

// Of B over A, for one call.
std::optional<double> speedup_in(const Group& group, bool without_waiting) {
  const auto time_of_call = [&](const Times& times) {
    return times.count != 0 ? (times.seconds - (without_waiting ? times.wait_seconds : 0)) /
                                  static_cast<double>(times.count)
                            : 0;
  };
  const double before = time_of_call(group.times[0]), after = time_of_call(group.times[1]);
  return before > 0 && after > 0 ? std::optional(before / after) : std::nullopt;
}

std::string hosts_of(const Report& report) {
  constexpr size_t most_named = 3;
  if (report.hosts.size() <= most_named) return join(report.hosts, ", ");
  return fmt::format("{}, from {} to {}", report.hosts.size(), report.hosts.front(), report.hosts.back());
}

std::string change_of(const char* what, double before, double after) {
  return fmt::format("{} {} in A and {} in B{}.", what, duration(before), duration(after),
                     before > 0 ? fmt::format(" ({:+.1f}%)", 100 * (after / before - 1)) : "");
}

}  // namespace

std::string Group::name() const {
  if (ranks == 0) return collective;
  return fmt::format("{} {} on {}", collective,
                     observe::sizes_of({.min_bytes = min_bytes, .max_bytes = max_bytes}), ranks);
}

std::vector<Group> group_calls(std::span<const Report> reports, bool by_size) {
  std::map<std::tuple<std::string, int, int>, Group> by_key;
  for (size_t index = 0; index < reports.size(); ++index) {
    for (const observe::ReportRow* row : reports[index].rows()) {
      const int ranks = by_size ? row->ranks : 0;
      Group& group = by_key
                         .try_emplace({row->collective, ranks, by_size ? std::bit_width(row->max_bytes) : 0},
                                      Group{row->collective, ranks})
                         .first->second;
      group.min_bytes = std::min(group.min_bytes, row->min_bytes);
      group.max_bytes = std::max(group.max_bytes, row->max_bytes);
      group.times.resize(reports.size());
      Times& times = group.times[index];
      times.count += row->count;
      times.seconds += row->share * reports[index].seconds;
      times.wait_seconds += row->share_of(row->wait_seconds) * reports[index].seconds;
      times.unsplit_seconds +=
          row->share_of(reports[index].knows_waiting() ? row->unsplit_seconds : row->mean_seconds) *
          reports[index].seconds;
    }
  }
  std::vector<Group> groups;
  groups.reserve(by_key.size());
  for (auto& [key, group] : by_key) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) {
    return std::ranges::max(group.times, {}, &Times::seconds).seconds;
  });
  return groups;
}

Table table_of_facts(std::span<const Report> reports, const std::vector<std::string>& names) {
  std::vector<std::string> header = {"report"};
  for (size_t index = 0; index < names.size(); ++index)
    header.push_back((names.size() == 1 ? "" : index == 0 ? "A: " : "B: ") + names[index]);
  Table table(header);
  const auto add = [&](const char* fact, const auto& value_of) {
    std::vector<std::string> cells = {fact};
    for (const Report& report : reports) cells.push_back(std::invoke(value_of, report));
    if (std::ranges::count(cells, "") < std::ssize(reports)) table.add(std::move(cells));
  };
  add("program", &Report::program);
  add("MPI", [](const Report& report) { return join(split(report.mpi, '\t'), " "); });
  add("ranks", [](const Report& report) { return std::to_string(report.ranks); });
  add("hosts", hosts_of);
  add("date", &Report::date);
  add("job", &Report::job_id);
  return table;
}

std::vector<std::string> verdict_on_change(std::span<const Report> reports) {
  const Report &a = reports[0], &b = reports[1];
  const observe::Total before = a.total(), after = b.total();
  std::vector<std::string> lines = {
      change_of("The run took", a.seconds, b.seconds),
      change_of("Collectives took", before.share * a.seconds, after.share * b.seconds)};
  if (all_know_waiting(reports))
    lines.push_back(change_of("Without waiting for the last rank, they took",
                              (before.share - before.wait_share) * a.seconds,
                              (after.share - after.wait_share) * b.seconds));
  if (a.aborted_by || b.aborted_by)
    lines.emplace_back("A job that was aborted shows the calls of one rank, up to that point.");
  if (a.ranks != b.ranks || before.count != after.count)
    lines.emplace_back("The two differ in their ranks or calls, so compare them call by call.");
  return lines;
}

Table table_of_changes(std::span<const Report> reports, bool by_size) {
  const bool without_waiting = all_know_waiting(reports);
  Table table({by_size ? "collective, size, ranks" : "total of", "calls A", "calls B", "time A", "time B",
               "waiting A", "waiting B", "B's speed"},
              "lrrrrrrr");
  for (const Group& group : group_calls(reports, by_size)) {
    const Times &a = group.times[0], &b = group.times[1];
    const auto waiting = [](const Times& times) {
      return times.unsplit_seconds < times.seconds * 0.999
                 ? observe::percent(times.wait_seconds / times.seconds)
                 : "";
    };
    const std::optional<double> speedup = speedup_in(group, without_waiting);
    table.add({group.name(), std::to_string(a.count), std::to_string(b.count), duration(a.seconds),
               duration(b.seconds), waiting(a), waiting(b), speedup ? fmt::format("{:.2f}x", *speedup) : ""});
  }
  return table;
}

std::string comparison_as_text(std::span<const Report> reports, const std::vector<std::string>& names) {
  return fmt::format("{}\n{}\n\n{}\n{}", table_of_facts(reports, names).text(),
                     join(verdict_on_change(reports), "\n"), table_of_changes(reports, false).text(),
                     table_of_changes(reports, true).text());
}

std::string comparison_as_json(std::span<const Report> reports) {
  using Json = nlohmann::ordered_json;
  auto calls = Json::array();
  for (const Group& group : group_calls(reports, true)) {
    const Times &a = group.times[0], &b = group.times[1];
    const std::optional<double> speedup = speedup_in(group, all_know_waiting(reports));
    calls.push_back({{"collective", group.collective},
                     {"ranks", group.ranks},
                     {"min_bytes", group.min_bytes},
                     {"max_bytes", group.max_bytes},
                     {"count", {a.count, b.count}},
                     {"seconds", {a.seconds, b.seconds}},
                     {"wait_seconds", {a.wait_seconds, b.wait_seconds}},
                     {"speedup", speedup ? Json(*speedup) : Json()}});
  }
  return json_text(Json{{"version", 1},
                        {"verdict", verdict_on_change(reports)},
                        {"seconds", {reports[0].seconds, reports[1].seconds}},
                        {"calls", calls}}) +
         "\n";
}

}  // namespace colltool::reports
