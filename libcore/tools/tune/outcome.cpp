#include "tune/outcome.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "bench/report.hpp"
#include "page/shell.hpp"
#include "selection/describe.hpp"

namespace colltool::tune {
namespace {

double mean_gain(const std::vector<Check>& checks, double Check::*gain) {
  std::vector<double> gains;
  gains.reserve(checks.size());
  for (const Check& check : checks) {
    if (std::isfinite(check.*gain)) gains.push_back(check.*gain);
  }
  return bench::geometric_mean(gains);
}

nlohmann::ordered_json check_json(const Check& check) {
  auto parameters = nlohmann::ordered_json::object();
  for (const auto& [name, value] : check.choice.parameters) parameters[name] = value;
  return {{"collective", check.call.name()},
          {"ranks", check.ranks},
          {"bytes", check.bytes},
          {"component", check.choice.component},
          {"algorithm", check.choice.algorithm},
          {"parameters", parameters},
          {"is_default", check.is_default},
          {"us", check.seconds * 1e6},
          {"over_defaults", check.gain_over_defaults},
          {"over_native", check.gain_over_native}};
}

std::string dropped_text(const std::vector<DroppedRule>& dropped) {
  if (dropped.empty()) return "";
  Table table({"call", "ranks", "bytes", "choice", "over defaults"}, "lrrlr");
  for (const auto& [check, bytes] : dropped) {
    table.add({check.call.name(), std::to_string(check.ranks), rules::format_range(bytes, true),
               selection::describe_choice(check.choice), fmt::format("{:.2f}x", check.gain_over_defaults)});
  }
  return "Dropped from the file, since the defaults were faster when measured afresh:\n" + table.text() +
         "\n";
}

std::string variables_text(const std::vector<Variable>& variables) {
  std::string text;
  for (const auto& [name, value] : variables)
    text += fmt::format("  export {}={}\n", name, printable(page::shell_word(value)));
  return text;
}

}  // namespace

std::string Outcome::text() const {
  const bool is_for_host = !variables.empty();
  std::vector<std::string> header = {"call", "ranks",         "bytes",      "choice",
                                     "us",   "over defaults", "over native"};
  header.resize(header.size() - (is_for_host ? 1 : 0));
  Table table(header, "lrrlrrr");
  size_t changed = 0;
  for (const Check& check : checks) {
    if (check.is_default) continue;
    ++changed;
    std::vector<std::string> row = {
        check.call.name(),
        std::to_string(check.ranks),
        check.bytes == 0 ? "any" : format_size(check.bytes),
        selection::describe_choice(check.choice),
        bench::format_microseconds(check.seconds),
        fmt::format("{:.2f}x", check.gain_over_defaults),
        std::isfinite(check.gain_over_native) ? fmt::format("{:.2f}x", check.gain_over_native) : "-"};
    row.resize(header.size());
    table.add(std::move(row));
  }
  std::string text =
      changed == 0 ? ""
                   : "Where the rules differ from the defaults, measured afresh:\n" + table.text() + "\n";
  text += dropped_text(dropped);
  text += fmt::format(
      "The defaults stand in {} of {} cases. Over all cases (geometric mean): {:.2f}x the defaults{}.\n",
      checks.size() - changed, checks.size(), mean_gain(checks, &Check::gain_over_defaults),
      is_for_host ? "" : fmt::format(", {:.2f}x native", mean_gain(checks, &Check::gain_over_native)));
  if (sizes_skipped > 0)
    text += fmt::format("Time ran out for {} more, which keep their choice; give a longer --time.\n",
                        sizes_skipped);
  if (is_for_host) {
    return text +
           fmt::format("{} got {} for {}. Set this for all ranks of a job:\n", printable(file),
                       counted(rules, "rule"), printable(mpi)) +
           variables_text(variables);
  }
  return text + fmt::format("{} has {}, measured over {}; give it to `colltool run --rules`.\n",
                            printable(file), counted(rules, "rule"), printable(mpi));
}

std::string Outcome::json() const {
  using Json = nlohmann::ordered_json;
  Json cases = Json::array();
  for (const Check& check : checks) cases.push_back(check_json(check));
  Json losers = Json::array();
  for (const DroppedRule& rule : dropped) {
    losers.push_back(check_json(rule.check));
    losers.back()["range"] = rules::format_range(rule.bytes, true);
  }
  Json all = {{"version", 1},
              {"file", file},
              {"mpi", mpi},
              {"rules", rules},
              {"skipped", sizes_skipped},
              {"over_defaults", mean_gain(checks, &Check::gain_over_defaults)},
              {"over_native", mean_gain(checks, &Check::gain_over_native)},
              {"cases", cases},
              {"dropped", losers}};
  for (const auto& [name, value] : variables) all["variables"][name] = value;
  return json_text(all) + "\n";
}

}  // namespace colltool::tune
