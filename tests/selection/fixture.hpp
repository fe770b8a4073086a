#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>

#include "base/files.hpp"
#include "selection/policy.hpp"

namespace colltool::selection::testing {

// A third party's component "acme", whose allreduce algorithms have every kind of precondition.
inline const colltool_plugin* acme_plugin() {
  const colltool_planner plan = [](colltool_builder*, const colltool_shape*, const colltool_call*,
                                   const int64_t*) { return 0; };
  constexpr size_t size = sizeof(colltool_algorithm);
  static const colltool_parameter radix = {sizeof radix, "radix", "", 2, 2, 8};
  static const colltool_parameter* const parameters[] = {&radix, nullptr};
  static const colltool_algorithm list[] = {
      {size, COLLTOOL_ALLREDUCE, "tiny", "", nullptr, 0, {0, 0, 0, 64}, 0, {}, plan},
      {size, COLLTOOL_ALLREDUCE, "tree", "", parameters, 0, {}, 0, {0, 0, 0, 1024}, plan},
      {size,
       COLLTOOL_ALLREDUCE,
       "Cube",
       "",
       nullptr,
       COLLTOOL_NEEDS_POWER_OF_TWO | COLLTOOL_NEEDS_COMMUTATIVE,
       {},
       0,
       {},
       plan},
      {size, COLLTOOL_BCAST, "local", "", nullptr, COLLTOOL_NEEDS_ONE_NODE, {}, 0, {}, plan}};
  static const colltool_algorithm* const algorithms[] = {&list[0], &list[1], &list[2], &list[3], nullptr};
  static const colltool_component component = {sizeof component, "acme", "", algorithms};
  static const colltool_component* const components[] = {&component, nullptr};
  static const colltool_plugin plugin = {
      .size = sizeof plugin, .abi = COLLTOOL_PLUGIN_ABI, .name = "acme", .components = components};
  return &plugin;
}

// The bundled plugins and acme, settings, and a folder for rules files.
class Fixture {
 public:
  Fixture() {
    registry.add(acme_plugin(), "acme.so");
    std::filesystem::create_directory(folder_);
  }
  ~Fixture() { std::filesystem::remove_all(folder_); }

  std::string write(const std::string& name, const std::string& text) const {
    write_file(folder_ / name, text);
    return folder_ / name;
  }

  void use_file(const std::string& text) {
    settings.set("use_dynamic_file_rules", "1");
    settings.set("dynamic_rules_filename", write("rules", text));
  }

  void use_yaml(const std::string& rules) { use_file("version: 1\nrules:\n" + rules); }

  std::shared_ptr<const Policy> policy() {
    messages.clear();
    const auto keep = [&](std::string_view message) { messages.emplace_back(message); };
    return decode_policy(encode_policy(load_layers(settings, registry, keep).layers));
  }

  std::vector<Candidate> chain(Collective collective, const TeamFacts& team, uint64_t bytes,
                               const rules::Choice* forced = nullptr) {
    std::vector<Candidate> found;
    for (SizeRange& range : select(*policy(), registry, team, collective, forced)) {
      if (range.min_bytes <= bytes) found = std::move(range.chain);
    }
    return found;
  }

  // The components that are not refused, in order and without repeats.
  std::string components(Collective collective, const TeamFacts& team, uint64_t bytes) {
    std::string names;
    for (const Candidate& candidate : chain(collective, team, bytes)) {
      if (candidate.refusal.empty() && !names.ends_with(candidate.component))
        names += " " + candidate.component;
    }
    return names.substr(1);
  }

  registry::Registry registry{registry::search_path({})};
  Settings settings;
  std::vector<std::string> messages;

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("selection-" + std::to_string(getpid()));
};

inline constexpr TeamFacts one_node = {.ranks = 4, .most_ranks_on_a_node = 4};
inline constexpr TeamFacts two_nodes = {.ranks = 6, .nodes = 2, .most_ranks_on_a_node = 3};

}  // namespace colltool::selection::testing
