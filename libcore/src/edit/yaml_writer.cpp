#include "edit/yaml_writer.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace colltool::edit {
namespace {

// Plain where YAML allows it, and otherwise in quotes.
std::string yaml_scalar(std::string_view text) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (!text.empty() && to_lower(text) != "null" && std::all_of(text.begin(), text.end(), is_plain)) {
    return std::string(text);
  }
  std::string escaped;
  for (char c : text) escaped += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return '"' + printable(escaped) + '"';
}

std::string yaml_origin(const rules::Origin& origin) {
  std::string text;
  const auto field = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) text += fmt::format("  {}: {}\n", key, yaml_scalar(value));
  };
  field("tool", origin.tool);
  field("date", origin.date);
  field("processor", origin.processor);
  field("mpi", origin.mpi);
  field("note", origin.note);
  return text.empty() ? text : "origin:\n" + text;
}

}  // namespace

std::string yaml_rule(const rules::Rule& rule) {
  std::string text = fmt::format("  - {{collective: {}", name_of(rule.when.collective));
  const auto field = [&](std::string_view key, std::string_view value) {
    text.append(", ").append(key).append(": ").append(value);
  };
  const auto range = [&](std::string_view key, const rules::Range& value, bool is_size) {
    if (!value.covers({is_size ? 0U : 1U, rules::unbounded})) field(key, format_range(value, is_size));
  };
  if (rule.when.level != rules::Level::global_communicator) field("level", name_of(rule.when.level));
  range("ranks", rule.when.ranks, false);
  range("nodes", rule.when.nodes, false);
  range("ranks_per_node", rule.when.ranks_per_node, false);
  if (rule.when.oversubscribed) field("oversubscribed", *rule.when.oversubscribed ? "true" : "false");
  if (rule.when.equal_nodes) field("equal_nodes", *rule.when.equal_nodes ? "true" : "false");
  range("bytes", rule.bytes, true);
  range("total_bytes", rule.total_bytes, true);
  field("component", rule.choice.component.empty() ? "default" : yaml_scalar(rule.choice.component));
  if (!rule.choice.algorithm.empty()) field("algorithm", yaml_scalar(rule.choice.algorithm));
  std::vector<std::string> parameters;
  parameters.reserve(rule.choice.parameters.size());
  for (const auto& [name, value] : rule.choice.parameters) {
    parameters.push_back(yaml_scalar(name) + ": " + (value > 0 ? format_size(value) : std::to_string(value)));
  }
  if (!parameters.empty()) field("parameters", "{" + join(parameters, ", ") + "}");
  return text + "}\n";
}

std::string as_comment(std::string_view text) {
  std::string comment;
  for (const std::string& line : split(trim(text), '\n')) {
    comment += line.empty() ? "#\n" : "# " + printable(line) + "\n";
  }
  return comment;
}

std::string write_yaml(const rules::RuleFile& file, std::string_view title) {
  std::string text =
      as_comment(title) + "# The first rule that matches a call decides; see colltool-rules(5).\n";
  text += "version: 1\n" + yaml_origin(file.origin) + "rules:\n";
  const rules::Rule* previous = nullptr;
  for (const rules::Rule& rule : file.rules) {
    if (rule.dead) continue;
    if (previous != nullptr && previous->when.collective != rule.when.collective) text += '\n';
    text += yaml_rule(rule);
    previous = &rule;
  }
  return text;
}

}  // namespace colltool::edit
