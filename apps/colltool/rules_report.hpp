// What rules-check and rules-dump share.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/command.hpp"
#include "registry/registry.hpp"
#include "rules/reader.hpp"

namespace colltool::cli {

struct RulesOptions {
  std::string format;
  std::string target = "colltool";
  bool as_json = false;

  void declare(Command& command, const std::string& target_help);
  rules::ReadOptions for_reading() const;
};

// As a compiler does, on standard error: the place, the message, the source line and the remedy.
void print_diagnostics(const rules::Reading& reading, const rules::Findings& findings);

nlohmann::ordered_json diagnostics_as_json(const rules::Findings& findings);
nlohmann::ordered_json choice_as_json(const rules::Choice& choice);
// Null for line 0, which stands for none.
nlohmann::ordered_json line_as_json(uint32_t line);
void print_rules_json(const nlohmann::ordered_json& document);

}  // namespace colltool::cli
