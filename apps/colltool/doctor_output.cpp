#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "doctor_findings.hpp"

namespace colltool::cli {
namespace {

constexpr std::array<std::string_view, 3> status_names = {"ok", "warning", "error"};

}  // namespace

std::string findings_as_text(const Findings& findings) {
  constexpr std::array styles = {Style::green, Style::yellow, Style::red};
  std::string text;
  for (const Finding& finding : findings) {
    const auto status = static_cast<size_t>(finding.status);
    text += fmt::format("{} {:14} {}\n",
                        styled(fmt::format("{:8}", status_names[status]), styles[status], stdout),
                        finding.topic, printable(finding.text));
    if (!finding.remedy.empty()) text += fmt::format("{:24}to do: {}\n", "", finding.remedy);
  }
  const bool has_warning = std::ranges::count(findings, Finding::Status::warning, &Finding::status) != 0;
  return text + (has_error(findings) ? "\nNot served.\n"
                 : has_warning       ? "\nServed, with the warnings above.\n"
                                     : "\nServed.\n");
}

std::string findings_as_json(const Findings& findings, int indent) {
  auto list = nlohmann::ordered_json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"topic", finding.topic},
                    {"status", status_names[static_cast<size_t>(finding.status)]},
                    {"text", finding.text},
                    {"remedy", finding.remedy}});
  }
  return json_text(
             nlohmann::ordered_json{{"version", 1}, {"served", !has_error(findings)}, {"findings", list}},
             indent) +
         "\n";
}

Findings findings_from_json(std::string_view json) try {
  Findings findings;
  const auto document = nlohmann::ordered_json::parse(json);
  for (const auto& entry : document.at("findings")) {
    const auto status =
        std::ranges::find(status_names, entry.at("status").get<std::string>()) - status_names.begin();
    findings.push_back(
        {entry.at("topic"), static_cast<Finding::Status>(status), entry.at("text"), entry.at("remedy")});
  }
  return findings;
} catch (const nlohmann::json::exception&) {
  return {};
}

}  // namespace colltool::cli
