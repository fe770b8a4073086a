#pragma once

#include <doctest/doctest.h>

#include <string>

#include "rules/reader.hpp"

namespace colltool::rules::testing {

inline Reading read(const std::string& text, Target target = Target::colltool,
                    std::optional<Format> format = {}) {
  return read_rules(text, "test", {format, target});
}

// Such as "error cut-short 15:2, warning unsorted 3:1".
inline std::string summary(const Findings& findings) {
  std::string text;
  for (const Diagnostic& found : findings.sorted()) {
    text.append(text.empty() ? "" : ", ").append(name_of(found.severity)).append(" ").append(found.code);
    text += " " + std::to_string(found.place.line) + ":" + std::to_string(found.place.column);
  }
  return text;
}

inline std::string diagnose(const std::string& text, Target target = Target::colltool,
                            std::optional<Format> format = {}) {
  return summary(read(text, target, format).findings);
}

// The choice of the first live rule that matches, straight from the definition.
inline Choice look_up(const RuleFile& file, Collective collective, uint64_t ranks, uint64_t bytes,
                      Level level = Level::global_communicator, uint64_t nodes = 1) {
  for (const Rule& rule : file.rules) {
    const Condition& when = rule.when;
    if (!rule.dead && when.collective == collective && when.level == level && when.ranks.contains(ranks) &&
        when.nodes.contains(nodes) && when.ranks_per_node.contains((ranks + nodes - 1) / nodes) &&
        rule.bytes.contains(bytes) && rule.total_bytes.contains(bytes * ranks)) {
      return rule.choice;
    }
  }
  return {};
}

}  // namespace colltool::rules::testing
