#include <cmath>
#include <nlohmann/json.hpp>

#include "base/installation.hpp"
#include "base/json_text.hpp"
#include "base/table.hpp"
#include "bench/report.hpp"

namespace colltool::bench {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double value) { return std::round(value * 1e4) / 1e4; }
double in_microseconds(double seconds) { return rounded(seconds * 1e6); }
Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json subject_json(const Subject& row) {
  return {{"collective", row.test.call.name()},
          {"bytes", row.test.bytes},
          {"type", row.test.bytes == 0 ? Json() : Json(element_names()[static_cast<int>(row.test.element)])},
          {"forced", text_or_null(row.forced)},
          {"driver", row.is_host ? Json("host") : text_or_null(row.driver)},
          {"component", row.not_run.empty() ? Json(row.component) : Json()},
          {"algorithm", row.not_run.empty() ? Json(row.algorithm) : Json()},
          {"not_run", text_or_null(row.not_run)},
          {"passed_over", text_or_null(row.passed_over)}};
}

// All rows of a kind have the same keys, with null for what was not measured.
void add_figures(Json& object, const Json& figures, bool were_measured) {
  for (const auto& item : figures.items()) object[item.key()] = were_measured ? item.value() : Json();
}

Json summary_json(const std::string& prefix, const Summary& times) {
  return {{prefix + "_us", in_microseconds(times.median)},
          {prefix + "_q1_us", in_microseconds(times.lower_quartile)},
          {prefix + "_q3_us", in_microseconds(times.upper_quartile)},
          {prefix + "_samples", times.samples}};
}

Json row_json(const LatencyRow& row) {
  Json object = subject_json(row);
  add_figures(object, summary_json("host", row.host), row.host_not_run.empty());
  add_figures(object, summary_json("colltool", row.colltool), row.not_run.empty());
  add_figures(object, {{"speedup", rounded(row.speedup())}}, row.is_compared());
  object["host_not_run"] = text_or_null(row.host_not_run);
  return object;
}

Json row_json(const OverlapRow& row) {
  Json object = subject_json(row);
  object["work"] = row.work_kind;
  add_figures(object,
              {{"call_us", in_microseconds(row.communication)},
               {"work_us", in_microseconds(row.work)},
               {"both_us", in_microseconds(row.both)},
               {"in_work_us", in_microseconds(row.work_within)},
               {"in_calls_us", in_microseconds(row.calls_within)},
               {"overlap", rounded(row.overlap())},
               {"work_slowdown", rounded(row.work_slowdown())},
               {"samples", row.samples}},
              row.not_run.empty());
  return object;
}

template <typename Row>
Json rows_json(const std::vector<Row>& rows) {
  Json list = Json::array();
  for (const Row& row : rows) list.push_back(row_json(row));
  return list;
}

Json machine_json(const Machine& m) {
  return {{"host_name", m.node_name},
          {"processor", m.processor},
          {"system", m.system},
          {"mpi", m.mpi},
          {"colltool", version()},
          {"date", m.date},
          {"ranks", m.ranks},
          {"nodes", m.nodes},
          {"oversubscribed", m.oversubscribed},
          {"thread_multiple", m.thread_multiple},
          {"start", m.starts_by_clock ? "clock" : "barrier"},
          {"bindings", m.bindings},
          {"settings", m.settings}};
}

}  // namespace

std::string as_json(const Results& results) {
  Json means = Json::array();
  for (const MeanSpeedup& mean : results.mean_speedups()) {
    means.push_back({{"forced", text_or_null(mean.worst->forced)},
                     {"driver", text_or_null(mean.worst->driver)},
                     {"cases", mean.cases},
                     {"geometric_mean", rounded(mean.geometric_mean)},
                     {"worst", rounded(mean.worst->speedup())}});
  }
  const bool has_late_rank = results.late_rank >= 0;
  const Json all = {{"version", 1},
                    {"machine", machine_json(results.machine)},
                    {"root", results.root},
                    {"tests", results.tests},
                    {"late_rank", has_late_rank ? Json(results.late_rank) : Json()},
                    {"late_us", has_late_rank ? Json(in_microseconds(results.late_seconds)) : Json()},
                    {"latency", rows_json(results.latency)},
                    {"speedups", means},
                    {"overlap", rows_json(results.overlap)}};
  return json_text(all) + "\n";
}

std::string as_csv(const Results& results) {
  Json columns = {{"measure", nullptr}};
  add_figures(columns, row_json(LatencyRow{}), false);
  add_figures(columns, row_json(OverlapRow{}), false);
  std::vector<std::string> header;
  for (const auto& column : columns.items()) header.push_back(column.key());
  // The other columns keep the places that scripts know.
  std::ranges::stable_partition(header, [](const std::string& key) { return key != "passed_over"; });
  Table table(header);
  const auto add = [&](const char* measure, Json rows) {
    for (Json& row : rows) {
      row["measure"] = measure;
      std::vector<std::string> cells;
      for (const std::string& key : header) {
        const Json& value = row[key];
        cells.push_back(value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump());
      }
      table.add(std::move(cells));
    }
  };
  add("latency", rows_json(results.latency));
  add("overlap", rows_json(results.overlap));
  return table.csv();
}

}  // namespace colltool::bench
