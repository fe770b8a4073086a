#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "registry/registry.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

std::vector<std::string> preconditions_of(const registry::Algorithm& algorithm) {
  const std::pair<uint32_t, const char*> needs[] = {
      {COLLTOOL_NEEDS_COMMUTATIVE, "commutative operation"}, {COLLTOOL_NEEDS_EXACT, "exact operation"},
      {COLLTOOL_NEEDS_POWER_OF_TWO, "a power of two ranks"}, {COLLTOOL_NEEDS_ONE_NODE, "one node"},
      {COLLTOOL_NEEDS_SINGLE_COPY, "single copy"},           {COLLTOOL_USES_SUBGROUPS, "not within a level"}};
  std::vector<std::string> list;
  for (const auto& [bit, text] : needs) {
    if ((algorithm.needs & bit) != 0) list.emplace_back(text);
  }
  const colltool_bounds& limits = algorithm.limits;
  if (limits.min_ranks != 0) list.push_back(fmt::format("ranks >= {}", limits.min_ranks));
  if (limits.max_ranks != 0) list.push_back(fmt::format("ranks <= {}", limits.max_ranks));
  if (limits.min_bytes != 0) list.push_back("bytes >= " + format_size(limits.min_bytes));
  if (limits.max_bytes != 0) list.push_back("bytes <= " + format_size(limits.max_bytes));
  if (algorithm.max_element_bytes != 0)
    list.push_back("element <= " + format_size(algorithm.max_element_bytes));
  return list;
}

std::string describe_parameter(const colltool_parameter& parameter) {
  const auto shown = [&](int64_t value) {
    return parameter.is_bytes != 0 ? format_size(value) : std::to_string(value);
  };
  return fmt::format("{}={} ({}..{})", parameter.name, shown(parameter.default_value),
                     shown(parameter.min_value), shown(parameter.max_value));
}

template <typename Record>
void print_offers(const char* title, const std::deque<Record>& records) {
  Table table({title, "what it does", "file"});
  for (const Record& record : records) table.add({record.name, record.summary, record.file});
  if (!records.empty()) fmt::print("\n{}", table.text());
}

void print_plugins(const registry::Registry& registry) {
  fmt::print("Searched: {}\n", printable(join(registry.folders(), ", ")));
  print_offers("component", registry.components());
  print_offers("split strategy", registry.split_strategies());
  print_offers("PSet model", registry.pset_models());
  print_offers("scheduling policy", registry.policies());
  Table table({"component", "collective", "algorithm", "parameters", "needs"});
  for (const registry::Component& component : registry.components()) {
    for (Collective collective : all_collectives) {
      for (const registry::Algorithm* algorithm : component.algorithms_for(collective)) {
        std::vector<std::string> parameters;
        parameters.reserve(algorithm->parameter_list.size());
        for (const auto& parameter : algorithm->parameter_list)
          parameters.push_back(describe_parameter(parameter));
        table.add({component.name, std::string(name_of(collective)), algorithm->name, join(parameters, " "),
                   join(preconditions_of(*algorithm), ", ")});
      }
    }
  }
  fmt::print("\n{}", table.text());
}

template <typename Record>
nlohmann::ordered_json offers_as_json(const std::deque<Record>& records) {
  auto list = nlohmann::ordered_json::array();
  for (const Record& record : records)
    list.push_back({{"name", record.name}, {"summary", record.summary}, {"file", record.file}});
  return list;
}

nlohmann::ordered_json algorithm_as_json(const registry::Algorithm& algorithm) {
  auto parameters = nlohmann::ordered_json::array();
  for (const colltool_parameter& parameter : algorithm.parameter_list) {
    parameters.push_back({{"name", parameter.name},
                          {"summary", parameter.summary},
                          {"default", parameter.default_value},
                          {"min", parameter.min_value},
                          {"max", parameter.max_value}});
  }
  return {{"collective", name_of(algorithm.collective)},
          {"name", algorithm.name},
          {"summary", algorithm.summary},
          {"form", algorithm.plan != nullptr ? "planner" : "direct"},
          {"parameters", parameters},
          {"preconditions", preconditions_of(algorithm)}};
}

void print_plugins_as_json(const registry::Registry& registry) {
  auto components = offers_as_json(registry.components());
  for (size_t i = 0; i < components.size(); ++i) {
    auto& list = components[i]["algorithms"] = nlohmann::ordered_json::array();
    for (const auto& algorithm : registry.components()[i].algorithm_list)
      list.push_back(algorithm_as_json(algorithm));
  }
  const nlohmann::ordered_json all = {{"version", 1},
                                      {"search_path", registry.folders()},
                                      {"components", components},
                                      {"split_strategies", offers_as_json(registry.split_strategies())},
                                      {"pset_models", offers_as_json(registry.pset_models())},
                                      {"policies", offers_as_json(registry.policies())},
                                      {"problems", registry.problems()}};
  fmt::print("{}\n", json_text(all));
}

const Subcommand plugins_command("plugins", "List the plugins found, and all that they offer",
                                 [](Command& command) {
                                   auto as_json = std::make_shared<bool>(false);
                                   command.flag("--json", *as_json, "Print JSON");
                                   command.examples(
                                       {"COLLTOOL_PLUGIN_PATH=$HOME/my-plugins colltool plugins"});
                                   command.action([as_json] {
                                     const registry::Registry& registry = registry::load_plugins();
                                     *as_json ? print_plugins_as_json(registry) : print_plugins(registry);
                                     return 0;
                                   });
                                 });

}  // namespace
}  // namespace colltool::cli
