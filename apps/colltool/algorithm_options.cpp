#include "algorithm_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::cli {
namespace {

void check_component(const std::string& name, const registry::Registry& registry) {
  if (registry.find_component(name) != nullptr) return;
  if (name == "native") throw Error("'native' is the host MPI, whose steps colltool cannot see");
  std::vector<std::string> names;
  for (const registry::Component& component : registry.components()) names.emplace_back(component.name);
  throw Error(printable(fmt::format("no plugin offers the component '{}'{} (there are: {})", name,
                                    did_you_mean(name, names), join(names, ", "))));
}

}  // namespace

uint64_t size_option(const char* option, const std::string& text, uint64_t least, uint64_t most) {
  const std::optional<uint64_t> size = parse_size(text);
  if (size && *size >= least && *size <= most) return *size;
  throw UsageError(fmt::format("{}: '{}' is not a size from {} to {}, such as 4096 or 64K", option,
                               printable(text), least, format_size(most)));
}

Collective collective_option(const std::string& name) {
  if (const std::optional<Collective> found = find_collective(to_lower(name))) return *found;
  const std::string hint = did_you_mean(name, collective_names());
  throw UsageError(fmt::format("--coll: unknown collective '{}'{}", printable(name),
                               hint.empty() ? "; choose from " + join(collective_names(), ", ") : hint));
}

std::vector<const registry::Algorithm*> algorithms_named(const AlgorithmOptions& options,
                                                         const registry::Registry& registry) {
  if (!options.component.empty()) check_component(options.component, registry);
  const bool names_collective = !options.collective.empty();
  const Collective collective = names_collective ? collective_option(options.collective) : Collective{};
  std::vector<const registry::Algorithm*> found;
  std::vector<std::string> others;
  for (const registry::Component& component : registry.components()) {
    if (!options.component.empty() && options.component != component.name) continue;
    for (const registry::Algorithm& algorithm : component.algorithm_list) {
      if (names_collective && algorithm.collective != collective) continue;
      if (options.algorithm.empty() || options.algorithm == algorithm.name) found.push_back(&algorithm);
      if (std::find(others.begin(), others.end(), algorithm.name) == others.end())
        others.emplace_back(algorithm.name);
    }
  }
  if (others.empty()) throw Error("no algorithm is on offer for that; `colltool plugins` lists them");
  if (found.empty()) {
    throw Error(printable(fmt::format("unknown algorithm '{}'{} (there are: {})", options.algorithm,
                                      did_you_mean(options.algorithm, others), join(others, ", "))));
  }
  std::stable_partition(found.begin(), found.end(), [](const auto* each) { return each->plan != nullptr; });
  std::stable_partition(found.begin(), found.end(),
                        [](const auto* each) { return std::string_view(each->component->name) == "p2p"; });
  return found;
}

rules::Choice choice_from(const AlgorithmOptions& options, const registry::Algorithm& named) {
  rules::Choice choice{named.component->name, options.algorithm};
  if (options.algorithm.empty() && !options.parameters.empty()) throw UsageError("--param needs --algorithm");
  std::vector<std::string> known;
  known.reserve(named.parameter_list.size());
  for (const colltool_parameter& parameter : named.parameter_list) known.emplace_back(parameter.name);
  for (const std::string& word : options.parameters) {
    const std::vector<std::string> sides = split(word, '=');
    std::optional<int64_t> value = sides.size() == 2 ? parse_integer(sides[1]) : std::nullopt;
    if (!value && sides.size() == 2) value = parse_size(sides[1]);
    if (!value)
      throw UsageError(
          fmt::format("--param: '{}' is not NAME=NUMBER, as in radix=4 or segment=64K", printable(word)));
    if (std::find(known.begin(), known.end(), sides[0]) == known.end()) {
      throw Error(printable(fmt::format("{} has no parameter '{}'; it has {}", named.name, sides[0],
                                        known.empty() ? "none" : join(known, ", "))));
    }
    choice.parameters.emplace_back(sides[0], *value);
  }
  return choice;
}

}  // namespace colltool::cli
