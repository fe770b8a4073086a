#include "selection/describe.hpp"

#include <fmt/format.h>

#include <set>

#include "base/table.hpp"
#include "base/text.hpp"
#include "rules/open_mpi.hpp"
#include "selection/names.hpp"

namespace colltool::selection {
namespace {

// What tuned counts, where that is not what colltool counts.
std::string tuned_footnotes(const rules::RuleFile& file) {
  std::set<Collective> collectives;
  for (const rules::Rule& rule : file.rules) collectives.insert(rule.when.collective);
  std::string text;
  for (Collective collective : collectives) {
    const std::string_view meaning = size_meaning(file.format, collective);
    if (meaning == size_meaning(rules::Format::yaml, collective)) continue;
    text += fmt::format("For {}, bytes are {}.\n", name_of(collective), meaning);
  }
  return text;
}

}  // namespace

std::string describe_choice(const rules::Choice& choice) {
  std::string text = choice.component.empty() ? "default" : choice.component;
  if (!choice.algorithm.empty()) text += " " + choice.algorithm;
  for (const auto& [name, value] : choice.parameters) {
    text += fmt::format(" {}={}", name, value > 0 ? format_size(value) : std::to_string(value));
  }
  return printable(text);
}

std::string further_conditions(const rules::Rule& rule) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view name, const rules::Range& range, bool is_size) {
    if (range != rules::Range{}) parts.push_back(fmt::format("{} {}", name, format_range(range, is_size)));
  };
  add("nodes", rule.when.nodes, false);
  add("ranks_per_node", rule.when.ranks_per_node, false);
  add("total_bytes", rule.total_bytes, true);
  if (rule.when.oversubscribed)
    parts.emplace_back(*rule.when.oversubscribed ? "oversubscribed" : "not oversubscribed");
  if (rule.when.equal_nodes) parts.emplace_back(*rule.when.equal_nodes ? "equal nodes" : "unequal nodes");
  return join(parts, ", ");
}

std::string describe_rules(const rules::RuleFile& file, const registry::Registry* registry) {
  if (file.rules.empty()) return "no rules\n";
  const bool has_conditions = file.format == rules::Format::yaml || file.format == rules::Format::tuned_json;
  const bool translates = file.format != rules::Format::yaml && registry != nullptr;
  std::vector<std::string> header = {"line", "collective", "level", "ranks", "bytes", "choice"};
  if (translates) header.emplace_back("colltool runs");
  if (has_conditions) header.emplace_back("only if");
  // `collective: all` gets one row, which is dead only if it is so for every collective.
  std::set<std::pair<rules::Place, rules::Level>> live_for_all;
  std::set<rules::Place> with_neighbors;
  for (const rules::Rule& rule : file.rules) {
    if (rule.for_all && is_among_neighbors(rule.when.collective)) with_neighbors.insert(rule.place);
    if (rule.for_all && !rule.dead) live_for_all.emplace(rule.place, rule.when.level);
  }
  Table table(header, "r");
  for (const rules::Rule& rule : file.rules) {
    if (rule.for_all && rule.when.collective != all_collectives.front()) continue;
    const bool dead = rule.dead && !live_for_all.contains({rule.place, rule.when.level});
    std::vector<std::string> row = {rule.place.line == 0 ? "" : std::to_string(rule.place.line),
                                    std::string(!rule.for_all ? name_of(rule.when.collective)
                                                : with_neighbors.contains(rule.place) ? "all"
                                                                                      : "all but neighbor_*"),
                                    std::string(name_of(rule.when.level)),
                                    format_range(rule.when.ranks, false),
                                    format_range(rule.bytes, true),
                                    describe_choice(rule.choice) + (dead ? " (dead)" : "")};
    if (translates) {
      row.push_back(rule.dead ? ""
                              : describe_choice(translate(rule.choice, rule.when.collective, *registry)));
    }
    if (has_conditions) row.push_back(further_conditions(rule));
    table.add(std::move(row));
  }
  return table.text() + tuned_footnotes(file);
}

std::string describe_layers(const std::vector<Policy::Layer>& layers, const registry::Registry& registry) {
  constexpr std::array<std::string_view, 5> titles = {"The file", "The setting", "The site's file",
                                                      "The defaults in", "The learned file"};
  std::string text = "The rules in effect, by precedence:\n";
  for (const auto& [source, file] : layers) {
    text += fmt::format("\n{} {}\n{}", titles[static_cast<size_t>(source)], printable(file.path),
                        describe_rules(file, &registry));
  }
  return text;
}

}  // namespace colltool::selection
