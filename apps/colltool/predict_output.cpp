#include "predict_output.hpp"

#include <fmt/format.h>

#include "base/table.hpp"
#include "base/text.hpp"
#include "predict/quantities.hpp"
#include "rules_report.hpp"
#include "selection/describe.hpp"

namespace colltool::cli {
namespace {

void print_predictions_as_json(const rules::Choice& usual,
                               const std::vector<predict::Prediction>& predictions) {
  const auto none = nlohmann::ordered_json::array();
  nlohmann::ordered_json document = {
      {"version", 1}, {"default", choice_as_json(usual)}, {"predictions", none}, {"skipped", none}};
  for (const predict::Prediction& each : predictions) {
    nlohmann::ordered_json entry = choice_as_json(each.choice);
    if (each.why_skipped.empty()) {
      entry.update({{"seconds", each.seconds}, {"messages", each.messages}, {"steps", each.steps}});
    } else {
      entry["reason"] = each.why_skipped;
    }
    document[each.why_skipped.empty() ? "predictions" : "skipped"].push_back(entry);
  }
  print_rules_json(document);
}

}  // namespace

void print_predictions(const std::string& title, const selection::Candidate& usual,
                       const std::vector<predict::Prediction>& predictions, bool as_json) {
  const rules::Choice usual_choice = choice_of(usual);
  if (as_json) return print_predictions_as_json(usual_choice, predictions);
  Table table({"algorithm", "simulated", "over the best", "messages", ""}, "lrrr");
  std::string steps, skipped;
  for (const predict::Prediction& each : predictions) {
    const std::string name = selection::describe_choice(each.choice);
    if (!each.why_skipped.empty()) {
      skipped += fmt::format("  {}: {}\n", name, printable(each.why_skipped));
      continue;
    }
    const double best = predictions[0].seconds;
    table.add({name, predict::format_seconds(each.seconds),
               fmt::format("{:.2f}x", best > 0 ? each.seconds / best : 1), std::to_string(each.messages),
               each.choice == usual_choice ? "default" : ""});
    if (!each.steps.empty() && (each.choice == usual_choice || &each == predictions.data()))
      steps += fmt::format("\nThe steps of {}:\n  {}\n", name, join(each.steps, "\n  "));
  }
  fmt::print("{}\nBy {}: {}{}\n", title, printable(usual.origin), selection::describe_choice(usual_choice),
             usual.algorithm == nullptr ? ", which cannot be simulated" : "");
  if (table.rows().size() > 1) fmt::print("\n{}{}", table.text(), steps);
  if (!skipped.empty()) fmt::print("\nSkipped:\n{}", skipped);
}

void print_sweep(const std::string& title, const std::string& path,
                 const std::vector<predict::SweptCell>& cells, bool as_json) {
  Table table({"level", "collective", "bytes", "fastest", "simulated"}, "llrlr");
  nlohmann::ordered_json document = {
      {"version", 1}, {"file", path}, {"cells", nlohmann::ordered_json::array()}};
  for (const auto& [call, winner] : cells) {
    const bool is_known = !winner.choice.component.empty();
    const std::string level(name_of(call.level)), collective(name_of(call.collective));
    table.add({level, collective, format_size(call.bytes),
               is_known ? selection::describe_choice(winner.choice) : "none could be simulated",
               is_known ? predict::format_seconds(winner.seconds) : ""});
    nlohmann::ordered_json cell = {
        {"level", level}, {"collective", collective}, {"bytes", call.bytes}, {"seconds", nullptr}};
    cell.update(choice_as_json(winner.choice));
    if (is_known) cell["seconds"] = winner.seconds;
    document["cells"].push_back(cell);
  }
  if (as_json) return print_rules_json(document);
  fmt::print(
      "{}\n\n{}\nWrote {}. The host MPI's own algorithms were not simulated: compare with `colltool "
      "nbc-bench --rules`.\n",
      title, table.text(), printable(path));
}

}  // namespace colltool::cli
