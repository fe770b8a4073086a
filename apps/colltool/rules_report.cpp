#include "rules_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"

namespace colltool::cli {
namespace {

// A window of the line around the column, and under it a caret.
std::string source_excerpt(std::string_view line, rules::Place place) {
  constexpr size_t reach = 60;
  const size_t column = std::min<size_t>(std::max(place.column, 1U) - 1, line.size());
  const size_t start = column - std::min(column, reach);
  const auto shown = [](std::string_view part) {
    std::string spaced(part);
    std::replace(spaced.begin(), spaced.end(), '\t', ' ');
    return printable(spaced);
  };
  const std::string before = (start > 0 ? "..." : "") + shown(line.substr(start, column - start));
  const std::string after =
      shown(line.substr(column, 2 * reach)) + (line.size() > column + 2 * reach ? "..." : "");
  return fmt::format("{:>5} | {}{}\n      | {:{}}{}\n", place.line, before, after, "", display_width(before),
                     styled("^", Style::green, stderr));
}

}  // namespace

void RulesOptions::declare(Command& command, const std::string& target_help) {
  command.option("--format", format, "The file's format, if its content does not tell")
      .one_of(rules::name_list(rules::format_names));
  command.option("--target", target, target_help).one_of(rules::name_list(rules::target_names));
  command.flag("--json", as_json, "Print JSON");
}

rules::ReadOptions RulesOptions::for_reading() const {
  return {rules::find_name<rules::Format>(rules::format_names, format),
          *rules::find_name<rules::Target>(rules::target_names, target)};
}

void print_diagnostics(const rules::Reading& reading, const rules::Findings& findings) {
  constexpr std::array styles = {Style::red, Style::magenta, Style::cyan};
  std::string_view rest = reading.text;
  uint32_t line = 1;
  for (const rules::Diagnostic& found : findings.sorted()) {
    for (; line < found.place.line; ++line)
      rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    std::string text = fmt::format(
        "{} {} {} [{}]\n", styled(rules::location(reading.file.path, found.place) + ":", Style::bold, stderr),
        styled(std::string(name_of(found.severity)) + ":", styles[static_cast<size_t>(found.severity)],
               stderr),
        found.message, found.code);
    if (found.place.line != 0 && !rest.empty())
      text += source_excerpt(rest.substr(0, rest.find('\n')), found.place);
    if (!found.remedy.empty()) text += fmt::format("      = {}\n", found.remedy);
    std::fputs(text.c_str(), stderr);
  }
  if (findings.left_out() > 0) {
    fmt::print(stderr, "{}: {} more of the same kinds are not shown\n", printable(reading.file.path),
               findings.left_out());
  }
}

nlohmann::ordered_json diagnostics_as_json(const rules::Findings& findings) {
  auto list = nlohmann::ordered_json::array();
  for (const rules::Diagnostic& found : findings.sorted()) {
    list.push_back({{"severity", name_of(found.severity)},
                    {"line", std::max(found.place.line, 1U)},
                    {"column", std::max(found.place.column, 1U)},
                    {"code", found.code},
                    {"message", found.message},
                    {"remedy", found.remedy}});
  }
  return list;
}

nlohmann::ordered_json choice_as_json(const rules::Choice& choice) {
  auto parameters = nlohmann::ordered_json::object();
  for (const auto& [name, value] : choice.parameters) parameters[name] = value;
  return {{"component", choice.component.empty() ? "default" : choice.component},
          {"algorithm", choice.algorithm},
          {"parameters", parameters}};
}

nlohmann::ordered_json line_as_json(uint32_t line) {
  return line == 0 ? nlohmann::ordered_json() : nlohmann::ordered_json(line);
}

void print_rules_json(const nlohmann::ordered_json& document) { fmt::print("{}\n", json_text(document)); }

}  // namespace colltool::cli
