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

bool is_of_a_level(const Check& check) { return check.level != rules::Level::global_communicator; }

std::string name_of_checked(const Check& check) {
  return is_of_a_level(check) ? fmt::format("{} {}", name_of(check.level), check.call.name())
                              : check.call.name();
}

std::string size_text(uint64_t bytes) { return bytes == 0 ? "any" : format_size(bytes); }

nlohmann::ordered_json call_json(const WholeCall& call) {
  auto parameters = nlohmann::ordered_json::object();
  for (const auto& [name, value] : call.choice.parameters) parameters[name] = value;
  return {{"collective", call.call.name()},
          {"ranks", call.ranks},
          {"bytes", call.bytes},
          {"component", call.choice.component},
          {"algorithm", call.choice.algorithm},
          {"parameters", parameters}};
}

nlohmann::ordered_json check_json(const Check& check) {
  nlohmann::ordered_json object = call_json({check.call, check.ranks, check.bytes, check.choice});
  object["is_default"] = check.is_default;
  object["us"] = check.seconds * 1e6;
  object["over_defaults"] = check.gain_over_defaults;
  if (is_of_a_level(check)) {
    object["level"] = name_of(check.level);
    object["within"] = call_json(check.within);
  } else {
    object["over_native"] = check.gain_over_native;
  }
  return object;
}

nlohmann::ordered_json checks_json(const std::vector<Check>& checks) {
  auto list = nlohmann::ordered_json::array();
  for (const Check& check : checks) list.push_back(check_json(check));
  return list;
}

nlohmann::ordered_json dropped_json(const std::vector<DroppedRule>& dropped) {
  auto list = nlohmann::ordered_json::array();
  for (const DroppedRule& rule : dropped) {
    list.push_back(check_json(rule.check));
    list.back()["range"] = rules::format_range(rule.bytes, true);
  }
  return list;
}

std::string levels_text(const std::vector<Check>& levels) {
  Table table({"step", "ranks", "bytes", "choice", "timed within", "us", "over defaults"}, "lrrllrr");
  for (const Check& check : levels) {
    if (check.is_default) continue;
    table.add({name_of_checked(check), std::to_string(check.ranks), size_text(check.bytes),
               selection::describe_choice(check.choice),
               fmt::format("{} by {}", bench::Case{check.within.call, check.within.bytes}.label(),
                           selection::describe_choice(check.within.choice)),
               bench::format_microseconds(check.seconds), fmt::format("{:.2f}x", check.gain_over_defaults)});
  }
  if (table.rows().size() == 1) return "";
  return "Where the levels' rules differ from the defaults, measured afresh:\n" + table.text() + "\n";
}

std::string dropped_text(const Outcome& outcome) {
  Table table({"call", "ranks", "bytes", "choice", "over defaults"}, "lrrlr");
  for (const auto* dropped : {&outcome.dropped_levels, &outcome.dropped}) {
    for (const auto& [check, bytes] : *dropped) {
      table.add({name_of_checked(check), std::to_string(check.ranks), rules::format_range(bytes, true),
                 selection::describe_choice(check.choice), fmt::format("{:.2f}x", check.gain_over_defaults)});
    }
  }
  if (table.rows().size() == 1) return "";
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
        size_text(check.bytes),
        selection::describe_choice(check.choice),
        bench::format_microseconds(check.seconds),
        fmt::format("{:.2f}x", check.gain_over_defaults),
        std::isfinite(check.gain_over_native) ? fmt::format("{:.2f}x", check.gain_over_native) : "-"};
    row.resize(header.size());
    table.add(std::move(row));
  }
  std::string text = levels_text(levels);
  if (changed > 0)
    text += "Where the rules differ from the defaults, measured afresh:\n" + table.text() + "\n";
  text += dropped_text(*this);
  if (!levels.empty()) {
    text += fmt::format("In the levels, the defaults stand in {} of {} cases.\n",
                        std::ranges::count(levels, true, &Check::is_default), levels.size());
  }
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
  Json all = {{"version", 1},
              {"file", file},
              {"mpi", mpi},
              {"rules", rules},
              {"skipped", sizes_skipped},
              {"over_defaults", mean_gain(checks, &Check::gain_over_defaults)},
              {"over_native", mean_gain(checks, &Check::gain_over_native)},
              {"cases", checks_json(checks)},
              {"dropped", dropped_json(dropped)},
              {"levels", checks_json(levels)},
              {"dropped_levels", dropped_json(dropped_levels)}};
  for (const auto& [name, value] : variables) all["variables"][name] = value;
  return json_text(all) + "\n";
}

}  // namespace colltool::tune
