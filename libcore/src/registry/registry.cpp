#include "registry/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"

namespace colltool::registry {
namespace {

const colltool_host host_services = {
    sizeof(colltool_host), [](const char* message) { notice(message); },
    [](const char* name) -> const char* {
      const Settings& settings = process_settings();
      const Setting* declared = find_setting(name);
      const std::string key = declared != nullptr ? declared->name : to_lower(name);
      return declared != nullptr || settings.is_set(key) ? settings.text(key).c_str() : nullptr;
    }};

// A struct from an older plugin lacks later fields, which read as zero.
template <typename Struct>
Struct widened(const Struct& given) {
  Struct full{};
  std::memcpy(&full, &given, std::min(given.size, sizeof full));
  return full;
}

template <typename Struct>
Struct checked_record(const Struct& given, std::string_view kind) {
  Struct record = widened(given);
  if (record.name == nullptr || record.name[0] == '\0') {
    throw Error(fmt::format("one {} has no name; set its `size` and `name`", kind));
  }
  if (record.summary == nullptr) record.summary = "";
  return record;
}

template <typename Struct>
std::vector<const Struct*> listed(const Struct* const* list) {
  std::vector<const Struct*> entries;
  for (; list != nullptr && *list != nullptr; ++list) entries.push_back(*list);
  return entries;
}

template <typename Record, typename Struct>
Record& append_unique(std::deque<Record>& records, const Struct& given, std::string_view kind,
                      const std::string& file) {
  const Struct record = checked_record(given, kind);
  for (const Record& other : records) {
    if (std::string_view(other.name) != record.name) continue;
    throw Error(fmt::format("the {} '{}' is already offered by {}; remove or rename one", kind, record.name,
                            other.file));
  }
  return records.emplace_back(Record{record, file});
}

void add_algorithm(Component& component, const colltool_algorithm& given) {
  Algorithm algorithm{checked_record(given, "algorithm"), &component};
  const auto refuse = [&](std::string_view why) {
    throw Error(fmt::format("the algorithm '{}' of '{}' {}", algorithm.name, component.name, why));
  };
  if (static_cast<unsigned>(algorithm.collective) >= collective_count) refuse("is for an unknown collective");
  if (component.find(algorithm.collective, algorithm.name) != nullptr) refuse("is listed twice");
  if ((algorithm.plan == nullptr) == (algorithm.direct == nullptr))
    refuse("must set one of `plan` and `direct`");
  if (algorithm.direct != nullptr) {
    algorithm.kernel = widened(*algorithm.direct);
    algorithm.needs |= COLLTOOL_NEEDS_ONE_NODE;
    if (algorithm.kernel.start == nullptr || algorithm.kernel.advance == nullptr ||
        component.attach == nullptr) {
      refuse("is direct, so it needs `start`, `advance` and the component's `attach`");
    }
  }
  for (const colltool_parameter* entry : listed(algorithm.parameters)) {
    const colltool_parameter& parameter =
        algorithm.parameter_list.emplace_back(checked_record(*entry, "parameter"));
    if (parameter.default_value < parameter.min_value || parameter.default_value > parameter.max_value) {
      refuse(fmt::format("gives '{}' a default outside its bounds", parameter.name));
    }
  }
  component.algorithm_list.push_back(std::move(algorithm));
}

}  // namespace

std::vector<int64_t> Algorithm::default_parameters() const {
  std::vector<int64_t> values;
  values.reserve(parameter_list.size());
  for (const colltool_parameter& parameter : parameter_list) values.push_back(parameter.default_value);
  return values;
}

const Algorithm* Component::find(Collective collective, std::string_view algorithm) const {
  for (const Algorithm& entry : algorithm_list) {
    if (entry.collective == collective && entry.name == algorithm) return &entry;
  }
  return nullptr;
}

std::vector<const Algorithm*> Component::algorithms_for(Collective collective) const {
  std::vector<const Algorithm*> found;
  for (const Algorithm& entry : algorithm_list) {
    if (entry.collective == collective) found.push_back(&entry);
  }
  return found;
}

void Registry::add(const colltool_plugin* plugin, const std::string& file) {
  if (plugin == nullptr) throw Error("colltool_plugin_v1 returned NULL");
  const colltool_plugin full = widened(*plugin);
  if (full.abi > COLLTOOL_PLUGIN_ABI) {
    throw Error(
        fmt::format("it needs plugin ABI {} and this colltool has {}; upgrade colltool or rebuild the plugin",
                    full.abi, COLLTOOL_PLUGIN_ABI));
  }
  if (full.abi == 0 || full.name == nullptr) throw Error("its description must set `size`, `abi` and `name`");
  const size_t components = components_.size();
  const size_t strategies = split_strategies_.size();
  const size_t models = pset_models_.size();
  const size_t policies = policies_.size();
  try {
    if (const char* failure = full.init != nullptr ? full.init(&host_services) : nullptr) {
      throw Error(fmt::format("its init failed: {}", failure));
    }
    add_offers(full, file);
  } catch (const Error&) {
    components_.resize(components);
    split_strategies_.resize(strategies);
    pset_models_.resize(models);
    policies_.resize(policies);
    throw;
  }
  plugins_.push_back({full.name, full.version != nullptr ? full.version : "", file});
}

void Registry::add_offers(const colltool_plugin& plugin, const std::string& file) {
  for (const colltool_component* entry : listed(plugin.components)) {
    Component& component = append_unique(components_, *entry, "component", file);
    if (std::string_view(component.name) == "native")
      throw Error("'native' names the host MPI; rename the component");
    for (const colltool_algorithm* algorithm : listed(component.algorithms))
      add_algorithm(component, *algorithm);
  }
  for (const auto* entry : listed(plugin.split_strategies))
    append_unique(split_strategies_, *entry, "split strategy", file);
  for (const auto* entry : listed(plugin.pset_models))
    append_unique(pset_models_, *entry, "PSet model", file);
  for (const auto* entry : listed(plugin.policies)) {
    const Policy& policy = append_unique(policies_, *entry, "scheduling policy", file);
    if (policy.decide == nullptr)
      throw Error(fmt::format("the scheduling policy '{}' must set `decide`", policy.name));
  }
}

const Component* Registry::find_component(std::string_view name) const {
  for (const Component& component : components_) {
    if (component.name == name) return &component;
  }
  return nullptr;
}

uint64_t Registry::digest() const {
  uint64_t digest = 0;
  for (const Plugin& plugin : plugins_) digest += hash_combine(hash_combine(0, plugin.name), plugin.version);
  for (const Component& component : components_) {
    uint64_t part = hash_combine(0, component.name);
    for (const Algorithm& algorithm : component.algorithm_list) {
      part = hash_combine(part, algorithm.name);
      for (uint64_t fact :
           {uint64_t{algorithm.collective}, uint64_t{algorithm.needs}, algorithm.max_element_bytes}) {
        part = hash_combine(part, fact);
      }
      for (const colltool_bounds& b : {algorithm.limits, algorithm.suits}) {
        for (uint64_t bound : {b.min_ranks, b.max_ranks, b.min_bytes, b.max_bytes})
          part = hash_combine(part, bound);
      }
      for (int64_t value : algorithm.default_parameters()) part = hash_combine(part, value);
    }
    digest += part;  // A sum, since the order of loading does not matter.
  }
  return digest;
}

}  // namespace colltool::registry
