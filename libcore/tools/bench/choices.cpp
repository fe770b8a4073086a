#include "bench/choices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "selection/policy.hpp"

namespace colltool::bench {
namespace {

std::pair<std::string, int64_t> parse_assignment(const std::string& word) {
  const std::vector<std::string> parts = split(word, '=');
  if (parts.size() == 2) {
    if (const auto number = parse_integer(parts[1])) return {parts[0], *number};
    if (const auto size = parse_size(parts[1])) return {parts[0], *size};
  }
  throw UsageError(fmt::format("the parameter '{}' is not NAME=NUMBER, as in radix=4", printable(word)));
}

void require_known(const char* kind, const std::string& name, const std::set<std::string>& known) {
  if (known.contains(name)) return;
  const std::vector<std::string> names(known.begin(), known.end());
  throw UsageError(fmt::format("there is no {} '{}' for what was chosen; `colltool plugins` lists {}{}", kind,
                               printable(name), names.empty() ? "none" : join(names, ", "),
                               did_you_mean(name, names)));
}

std::vector<const registry::Algorithm*> offered(const registry::Registry& registry, Collective collective,
                                                const std::string& component_name) {
  std::vector<const registry::Algorithm*> all;
  for (const registry::Component& component : registry.components()) {
    if (!component_name.empty() && component_name != component.name) continue;
    for (const registry::Algorithm* algorithm : component.algorithms_for(collective))
      all.push_back(algorithm);
  }
  return all;
}

rules::Choice with_parameters(const registry::Algorithm& algorithm, const std::vector<std::string>& words) {
  rules::Choice choice = {algorithm.component->name, algorithm.name};
  for (const std::string& word : words) {
    const auto [name, value] = parse_assignment(word);
    for (const colltool_parameter& parameter : algorithm.parameter_list) {
      if (name != parameter.name) continue;
      if (value < parameter.min_value || value > parameter.max_value) {
        throw UsageError(fmt::format("the parameter {} of {} {} must be from {} to {}", name,
                                     choice.component, choice.algorithm, parameter.min_value,
                                     parameter.max_value));
      }
      std::erase_if(choice.parameters, [&](const auto& given) { return given.first == parameter.name; });
      choice.parameters.emplace_back(name, value);
    }
  }
  return choice;
}

}  // namespace

bool has_user_file(const selection::Policy& policy) {
  return std::any_of(policy.layers().begin(), policy.layers().end(),
                     [](const auto& layer) { return layer.source == selection::Policy::Source::user_file; });
}

const selection::Candidate& serving(const selection::SizeRange& range) {
  return *std::find_if(range.chain.begin(), range.chain.end() - 1,
                       [](const selection::Candidate& candidate) { return candidate.refusal.empty(); });
}

const selection::SizeRange& range_at(const std::vector<selection::SizeRange>& table, uint64_t bytes) {
  return *std::find_if(table.rbegin(), table.rend(),
                       [&](const selection::SizeRange& range) { return range.min_bytes <= bytes; });
}

void ChoiceFilter::check(const registry::Registry& registry,
                         const std::vector<Collective>& collectives) const {
  if (!parameters.empty() && algorithms.empty()) throw UsageError("--parameter needs --algorithm");
  std::set<std::string> components = {native_choice.component}, names, parameter_names;
  for (const registry::Component& known : registry.components()) components.insert(known.name);
  if (!component.empty()) require_known("component", component, components);
  for (Collective collective : collectives) {
    for (const registry::Algorithm* algorithm : offered(registry, collective, component))
      names.insert(algorithm->name);
    for (const rules::Choice& choice :
         algorithms.empty() ? std::vector<rules::Choice>() : choices(registry, collective)) {
      const auto* algorithm = registry.find_component(choice.component)->find(collective, choice.algorithm);
      for (const auto& parameter : algorithm->parameter_list) parameter_names.insert(parameter.name);
    }
  }
  for (const std::string& name : algorithms) {
    if (name != "all" || names.empty()) require_known("algorithm", name, names);
  }
  for (const std::string& word : parameters)
    require_known("parameter", parse_assignment(word).first, parameter_names);
}

std::vector<rules::Choice> ChoiceFilter::choices(const registry::Registry& registry,
                                                 Collective collective) const {
  const std::vector<const registry::Algorithm*> candidates = offered(registry, collective, component);
  if (algorithms.empty()) {
    if (candidates.empty() && component != native_choice.component) return {};
    return {{component}};
  }
  std::vector<rules::Choice> list;
  for (const registry::Algorithm* algorithm : candidates) {
    const auto names_it = [&](const std::string& name) { return name == "all" || name == algorithm->name; };
    if (std::any_of(algorithms.begin(), algorithms.end(), names_it))
      list.push_back(with_parameters(*algorithm, parameters));
  }
  return list;
}

}  // namespace colltool::bench
