#include "edit/origin.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "edit/yaml_writer.hpp"
#include "rules/tree.hpp"

namespace colltool::edit {
namespace {

using rules::TreeNode;

size_t offset_of(const std::string& text, rules::Place place) {
  size_t line_start = 0;
  for (uint32_t line = 1; line < place.line; ++line) line_start = text.find('\n', line_start) + 1;
  return std::min<size_t>(line_start + place.column - 1, text.size());
}

// The characters that a scalar on one line takes, with its quotes.
size_t written_length(std::string_view from, const TreeNode& scalar) {
  if (!from.starts_with('"') && !from.starts_with('\'')) return scalar.text.size();
  const std::string_view escape = from[0] == '"' ? "\\" : "''";
  size_t end = 1;
  while (end < from.size() && (from[end] != from[0] || from.substr(end).starts_with(escape)))
    end += from.substr(end).starts_with(escape) ? 2 : 1;
  return end + 1;
}

void set_origin_field(std::string& text, const std::string& key, const std::string& value) {
  const std::string quoted = nlohmann::json(value).dump();
  const std::string entry = key + ": " + quoted;
  const TreeNode root = rules::parse_yaml(text);
  const TreeNode* origin = key_in(root, "origin");
  if (origin == nullptr) {
    text.insert(offset_of(text, key_in(root, "rules")->place), "origin:\n  " + entry + "\n");
    return;
  }
  const TreeNode& map = origin[1];
  if (const TreeNode* field = key_in(map, key)) {
    if (field[1].kind == TreeNode::Kind::null) {
      text.insert(text.find(':', offset_of(text, field->place)) + 1, " " + quoted);
    } else if (field[1].text != value) {
      const size_t start = offset_of(text, field[1].place);
      text.replace(start, written_length(std::string_view(text).substr(start), field[1]), quoted);
    }
  } else if (const size_t start = offset_of(text, map.place); text[start] == '{') {
    text.insert(start + 1, entry + (map.children.empty() ? "" : ", "));
  } else {
    text.insert(start + 1 - map.place.column, std::string(map.place.column - 1, ' ') + entry + "\n");
  }
}

std::string origin_comment(const rules::Origin& origin) {
  if (origin.processor.empty())
    return as_comment(fmt::format("Simulated by {}, {}.", origin.tool, origin.date));
  return as_comment(fmt::format("Measured by {} on {} over {}, {}.", origin.tool, origin.processor,
                                origin.mpi, origin.date));
}

}  // namespace

const TreeNode* key_in(const TreeNode& map, std::string_view key) {
  for (size_t i = 0; i + 1 < map.children.size(); i += 2) {
    if (to_lower(map.children[i].text) == key) return &map.children[i];
  }
  return nullptr;
}

std::string with_origin(std::string text, const rules::Origin& former, const rules::Origin& fresh) {
  // A new key goes before the others.
  if (!fresh.processor.empty()) {
    set_origin_field(text, "mpi", fresh.mpi);
    set_origin_field(text, "processor", fresh.processor);
  }
  set_origin_field(text, "date", fresh.date);
  set_origin_field(text, "tool", fresh.tool);
  const std::string stale = origin_comment(former);
  if (const size_t start = text.find(stale); start != std::string::npos)
    return text.replace(start, stale.size(), origin_comment(fresh));
  const TreeNode root = rules::parse_yaml(text);
  return text.insert(offset_of(text, key_in(root, "origin")->place), origin_comment(fresh));
}

}  // namespace colltool::edit
