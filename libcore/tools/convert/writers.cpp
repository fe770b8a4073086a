#include "convert/writers.hpp"

#include <fmt/format.h>

#include <climits>
#include <map>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "edit/yaml_writer.hpp"
#include "rules/counted.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::convert {
namespace {

using RulesByLevel = std::map<Level, std::vector<const Rule*>>;

std::map<Collective, RulesByLevel> by_collective(const std::vector<Rule>& rules) {
  std::map<Collective, RulesByLevel> groups;
  for (const Rule& rule : rules) {
    if (!rule.dead) groups[rule.when.collective][rule.when.level].push_back(&rule);
  }
  return groups;
}

// Fields, indented by their depth, and a comment.
std::string field_line(size_t depth, std::string_view fields, std::string_view comment) {
  return fmt::format("{:<31} # {}\n", std::string(2 * depth, ' ').append(fields), comment);
}

std::string field_line(size_t depth, uint64_t field, std::string_view comment) {
  return field_line(depth, std::to_string(field), comment);
}

std::string collective_line(Format format, Collective collective) {
  return "\n" + field_line(0, collective,
                           fmt::format("{}; message size is {}", name_of(collective),
                                       size_meaning(format, collective)));
}

std::string han_band(const Band& band, Level level, Target target) {
  const bool for_colltool = target == Target::colltool;
  const char* filler = for_colltool ? "default" : level == Level::global_communicator ? "han" : "tuned";
  std::vector<Stretch> stretches = band.stretches;
  if (stretches.empty() && !for_colltool) stretches.push_back({{}, nullptr});
  if (!stretches.empty() && stretches[0].rule == nullptr && stretches[0].bytes.max == 0) {
    stretches.erase(stretches.begin());  // A first size of 1 is the one gap that all readers allow.
  }
  std::string text = field_line(2, band.ranks.min, "configuration size: " + format_range(band.ranks, false));
  text += field_line(2, stretches.size(), "message rules");
  for (const auto& [bytes, rule] : stretches) {
    std::string fields = fmt::format("{} {}", bytes.min, rule != nullptr ? rule->choice.component : filler);
    if (rule != nullptr && !rule->choice.algorithm.empty()) fields += " @" + rule->choice.algorithm;
    text += field_line(3, fields, "bytes: " + format_range(bytes, true));
  }
  return text;
}

int64_t tuned_id(const Rule* rule) {
  if (rule == nullptr) return 0;
  return rules::find_name(tuned_algorithms(Target::ompi_6, rule->when.collective), rule->choice.algorithm)
      .value_or(0);
}

std::string tuned_band(const Band& band, uint64_t key, bool five_columns) {
  const std::vector<Stretch> open = {{{}, nullptr}};
  const std::vector<Stretch>& stretches = band.stretches.empty() ? open : band.stretches;
  std::string text = field_line(1, key, "ranks: " + format_range(band.ranks, false));
  text += field_line(1, stretches.size(), "message rules");
  for (const auto& [bytes, rule] : stretches) {
    std::string fields = fmt::format("{} {}", bytes.min, tuned_id(rule));
    for (size_t i = 0; i < (five_columns ? 3U : 2U); ++i) {
      fields += fmt::format(" {}", rule != nullptr ? parameter_of(rule->choice, rules::tuned_columns[i]) : 0);
    }
    text += field_line(2, fields,
                       fmt::format("bytes: {}: {}", format_range(bytes, true),
                                   rule != nullptr ? rule->choice.algorithm : "the built-in choice"));
  }
  return text;
}

using Json = nlohmann::ordered_json;

Json json_range(const std::string& prefix, const Range& range) {
  Json ends = {{prefix + "_min", range.min}};
  if (range.max != unbounded) ends[prefix + "_max"] = range.max;
  return ends;
}

Json json_band(const Band& band, std::string_view distribution) {
  Json entry = json_range("comm_size", band.ranks);
  if (distribution != "any") entry["comm_rank_distribution"] = distribution;
  Json& list = entry["rules"] = Json::array();
  for (const auto& [bytes, rule] : band.stretches) {
    if (rule == nullptr) continue;
    const bool renamed = rule->when.collective == COLLTOOL_ALLGATHER && rule->choice.algorithm == "bruck";
    Json& fields = list.emplace_back(json_range("msg_size", bytes));
    fields["alg"] = renamed ? "bruck-k-fanout" : rule->choice.algorithm;
    for (const auto& [name, value] : rule->choice.parameters) fields[name] = value;
  }
  return entry;
}

// The first entry that fits a communicator is the only one tried, so each holds all rules for its layout.
Json json_entries(const std::vector<const Rule*>& rules) {
  const auto layout_of = [](const Rule* rule) -> std::string_view {
    return rule->when.nodes.max == 1            ? "single-node"
           : rule->when.ranks_per_node.max == 1 ? "one-per-node"
                                                : "any";
  };
  Json entries = Json::array();
  for (std::string_view layout : {"single-node", "one-per-node", "any"}) {
    std::vector<const Rule*> members;
    std::copy_if(rules.begin(), rules.end(), std::back_inserter(members),
                 [&](const Rule* rule) { return layout_of(rule) == layout || layout_of(rule) == "any"; });
    if (std::none_of(members.begin(), members.end(),
                     [&](const Rule* rule) { return layout_of(rule) == layout; })) {
      continue;
    }
    for (const Band& band : bands_of(members)) {
      if (!band.stretches.empty() || layout != "any") entries.push_back(json_band(band, layout));
    }
  }
  return entries;
}

}  // namespace

std::string write_han(const std::vector<Rule>& rules, Target target, std::string_view title) {
  const auto groups = by_collective(rules);
  std::string text = edit::as_comment(title) + field_line(0, groups.size(), "collectives");
  for (const auto& [collective, levels] : groups) {
    text += collective_line(Format::han, collective) + field_line(0, levels.size(), "levels");
    for (const auto& [level, members] : levels) {
      const std::vector<Band> bands = bands_of(members);
      text += field_line(1, static_cast<uint64_t>(level),
                         fmt::format("{}; configuration size is {}", name_of(level), ranks_meaning(level)));
      text += field_line(1, bands.size(), "configurations");
      for (const Band& band : bands) text += han_band(band, level, target);
    }
  }
  return text;
}

std::string write_tuned(const std::vector<Rule>& rules, Target target, std::string_view title) {
  const bool five_columns = std::any_of(rules.begin(), rules.end(), [](const Rule& rule) {
    return !rule.dead && parameter_of(rule.choice, "reqs") != 0;
  });
  const auto groups = by_collective(rules);
  std::string text = five_columns ? fmt::format("{}2\n", rules::tuned_header) : "";
  text += edit::as_comment(title) + "# A rule is: message size, algorithm, fan-out, segment size";
  text += five_columns ? ", request limit.\n" : ".\n";
  if (target == Target::ompi_6)
    text += "# Open MPI 6 takes a block's communicator size for the end of its range.\n";
  text += field_line(0, groups.size(), "collectives");
  for (const auto& [collective, levels] : groups) {
    const std::vector<Band> bands = bands_of(levels.at(Level::global_communicator));
    text += collective_line(Format::tuned, collective) + field_line(0, bands.size(), "communicator sizes");
    for (const Band& band : bands) {
      const bool by_end = target == Target::ompi_6 && bands.size() > 1;
      const uint64_t end = std::min<uint64_t>(band.ranks.max, INT_MAX - 1) + 1;
      text += tuned_band(band, by_end ? end : band.ranks.min, five_columns);
    }
  }
  return text;
}

std::string write_tuned_json(const std::vector<Rule>& rules) {
  Json lists = Json::object();
  for (const auto& [collective, levels] : by_collective(rules))
    lists[std::string(name_of(collective))] = json_entries(levels.at(Level::global_communicator));
  return json_text(Json{{"rule_file_version", 3}, {"module", "tuned"}, {"collectives", lists}}) + "\n";
}

}  // namespace colltool::convert
