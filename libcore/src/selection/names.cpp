#include "selection/names.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::selection {
namespace {

// One of Open MPI's names, and colltool's algorithms that are nearest, best first. The first of them that
// the collective has is taken, and the component's own choice if it has none.
struct Nearest {
  std::string_view name;
  std::string_view algorithms;
};

constexpr std::array nearest_to_component = {
    Nearest{"basic", "linear pairwise chain"},
    Nearest{"libnbc", "knomial recursive_doubling bruck recursive_halving"},
    Nearest{"adapt", "binary_tree chain ring"},
};

constexpr std::array nearest_to_han = {
    Nearest{"intra", "pipeline simple"},
    Nearest{"simple", "simple"},
    Nearest{"reproducible", "simple"},
};

constexpr std::array nearest_to_tuned = {
    Nearest{"linear", "linear chain"},
    Nearest{"basic_linear", "linear pairwise"},
    Nearest{"linear_nb", "linear"},
    Nearest{"linear_sync", "pairwise linear"},
    Nearest{"direct-messaging", "pairwise"},
    Nearest{"allgather_reduce", "linear"},
    Nearest{"nonoverlapping", "knomial linear"},
    Nearest{"non-overlapping", "pairwise"},
    Nearest{"binomial", "knomial"},
    Nearest{"knomial", "knomial"},
    Nearest{"tree", "knomial dissemination"},
    Nearest{"chain", "chain"},
    Nearest{"pipeline", "chain"},
    Nearest{"binary", "binary_tree"},
    Nearest{"binary_tree", "binary_tree"},
    Nearest{"split_binary_tree", "binary_tree"},
    Nearest{"in-order_binary", "binary_tree"},
    Nearest{"scatter_allgather", "scatter_allgather"},
    Nearest{"scatter_allgather_ring", "scatter_ring"},
    Nearest{"recursive_doubling", "recursive_doubling dissemination recursive_halving"},
    Nearest{"two_proc", "pairwise recursive_doubling dissemination"},
    Nearest{"recursive_halving", "recursive_halving"},
    Nearest{"butterfly", "recursive_halving"},
    Nearest{"rabenseifner", "rabenseifner"},
    Nearest{"ring", "ring"},
    Nearest{"segmented_ring", "ring"},
    Nearest{"double_ring", "linear"},
    Nearest{"neighbor", "ring"},
    Nearest{"bruck", "bruck dissemination"},
    Nearest{"modified_bruck", "bruck"},
    Nearest{"sparbit", "bruck"},
    Nearest{"pairwise", "pairwise"},
};

bool is_named(const char* name, std::string_view word) { return name == word || to_lower(name) == word; }

const registry::Component* component_named(std::string_view word, const registry::Registry& registry) {
  if (const registry::Component* exact = registry.find_component(word)) return exact;
  for (const registry::Component& component : registry.components()) {
    if (is_named(component.name, word)) return &component;
  }
  return nullptr;
}

template <size_t count>
std::string nearest_algorithm(const std::array<Nearest, count>& table, std::string_view name,
                              const registry::Component* component, Collective collective) {
  for (const Nearest& entry : table) {
    if (entry.name != name || component == nullptr) continue;
    for (const std::string& algorithm : split(entry.algorithms, ' ')) {
      if (component->find(collective, algorithm) != nullptr) return algorithm;
    }
  }
  return "";
}

// Sets a parameter, as nearly as its bounds allow, if the algorithm has it.
void carry_parameter(rules::Choice& choice, const registry::Algorithm* algorithm, std::string_view name,
                     int64_t value) {
  if (algorithm == nullptr) return;
  for (const colltool_parameter& declared : algorithm->parameter_list) {
    if (declared.name != name) continue;
    choice.parameters.emplace_back(name, std::clamp(value, declared.min_value, declared.max_value));
  }
}

rules::Choice from_tuned(const rules::Choice& written, Collective collective,
                         const registry::Component* p2p) {
  const std::string& name = written.algorithm;
  rules::Choice choice{"p2p", nearest_algorithm(nearest_to_tuned, name, p2p, collective)};
  const registry::Algorithm* algorithm = p2p != nullptr ? p2p->find(collective, choice.algorithm) : nullptr;
  const int64_t fan_out = rules::parameter_of(written, "faninout");
  const int64_t requests = rules::parameter_of(written, "reqs");
  const int64_t usual_radix = name == "knomial" ? 4 : 2;
  const bool has_radix = rules::takes_fan_out(collective, name) && fan_out > 1;
  carry_parameter(choice, algorithm, "radix", has_radix ? fan_out : usual_radix);
  carry_parameter(choice, algorithm, "segment",
                  name == "ring" ? 0 : rules::parameter_of(written, "seg_size"));
  if (name == "pairwise" || requests > 0)
    carry_parameter(choice, algorithm, "window", name == "pairwise" ? 1 : requests);
  return choice;
}

}  // namespace

rules::Choice translate(const rules::Choice& choice, Collective collective,
                        const registry::Registry& registry) {
  const std::string& name = choice.component;
  rules::Choice result = choice;
  const registry::Component* component = component_named(name, registry);
  if (component == nullptr) {
    if (!rules::find_name(rules::han_components, name)) return result;
    result.component = name == "han"                                     ? "hier"
                       : name == "sm" || name == "xhc" || name == "self" ? "shm"
                                                                         : "p2p";
    component = registry.find_component(result.component);
    if (choice.algorithm.empty()) {
      result.algorithm = nearest_algorithm(nearest_to_component, name, component, collective);
    } else if (rules::find_name(open_mpi_algorithms(rules::Target::colltool, name, collective),
                                choice.algorithm)) {
      if (name == "tuned") return from_tuned(choice, collective, component);
      result.algorithm = nearest_algorithm(nearest_to_han, choice.algorithm, component, collective);
    }
    if (name == "libnbc" && choice.parameters.empty() && component != nullptr) {
      carry_parameter(result, component->find(collective, result.algorithm), "radix", 2);
    }
  }
  if (component == nullptr) return result;
  result.component = component->name;
  if (result.algorithm.empty() || component->find(collective, result.algorithm) != nullptr) return result;
  for (const registry::Algorithm* algorithm : component->algorithms_for(collective)) {
    if (is_named(algorithm->name, result.algorithm)) result.algorithm = algorithm->name;
  }
  return result;
}

std::vector<const registry::Algorithm*> algorithms_of(const rules::Choice& choice, Collective collective,
                                                      const registry::Registry& registry) {
  const registry::Component* component = registry.find_component(choice.component);
  if (component == nullptr) return {};
  if (choice.algorithm.empty()) return component->algorithms_for(collective);
  const registry::Algorithm* algorithm = component->find(collective, choice.algorithm);
  if (algorithm == nullptr) return {};
  return {algorithm};
}

std::vector<int64_t> parameter_values(const registry::Algorithm& algorithm, const rules::Choice& choice) {
  std::vector<int64_t> values = algorithm.default_parameters();
  for (size_t i = 0; i < values.size(); ++i) {
    for (const auto& [name, value] : choice.parameters) {
      if (is_named(algorithm.parameter_list[i].name, name)) values[i] = value;
    }
  }
  return values;
}

rules::Choice with_all_parameters(const registry::Algorithm& algorithm, const std::vector<int64_t>& values) {
  rules::Choice choice{algorithm.component->name, algorithm.name};
  for (size_t i = 0; i < values.size(); ++i)
    choice.parameters.emplace_back(algorithm.parameter_list[i].name, values[i]);
  return choice;
}

rules::Choice choice_of(const Candidate& candidate) {
  if (candidate.algorithm == nullptr) return {"native"};
  rules::Choice choice = {candidate.algorithm->component->name, candidate.algorithm->name};
  for (size_t i = 0; i < candidate.parameters.size(); ++i) {
    const colltool_parameter& declared = candidate.algorithm->parameter_list[i];
    if (candidate.parameters[i] != declared.default_value)
      choice.parameters.emplace_back(declared.name, candidate.parameters[i]);
  }
  return choice;
}

std::string missing_plugin(std::string_view component, const registry::Registry& registry) {
  return fmt::format("the plugin {}.so was not loaded, so its rules fall back (searched: {})", component,
                     printable(join(registry.folders(), ", ")));
}

}  // namespace colltool::selection
