#include "tune/entrant.hpp"

#include <set>

#include "bench/choices.hpp"
#include "verify/level_steps.hpp"

namespace colltool::tune {
namespace {

int64_t value_in(const Choice& choice, const colltool_parameter& parameter) {
  for (const auto& [name, value] : choice.parameters) {
    if (name == parameter.name) return value;
  }
  return parameter.default_value;
}

// Equal choices get equal spellings: parameters in their declared order, and none at its default.
void add_changed(std::vector<Choice>& list, const Entrant& entrant, const Choice& from,
                 const colltool_parameter& changed, int64_t value) {
  if (value < changed.min_value || value > changed.max_value || value == value_in(from, changed)) return;
  Choice choice = entrant.choice;
  for (const colltool_parameter& parameter : entrant.parameters) {
    const int64_t own = &parameter == &changed ? value : value_in(from, parameter);
    if (own != parameter.default_value) choice.parameters.emplace_back(parameter.name, own);
  }
  list.push_back(std::move(choice));
}

std::set<int64_t> values_to_try(const colltool_parameter& parameter, int64_t message_bytes, int ranks) {
  std::set<int64_t> values;
  if (parameter.is_bytes != 0) {
    // Such a parameter cuts the message up. All values above its size do the same, and tiny pieces never pay.
    constexpr int64_t smallest_piece = 1024, most_pieces = 256;
    if (message_bytes < smallest_piece) return values;
    for (int64_t piece = smallest_piece; piece < 4 * message_bytes; piece *= 4) {
      if (piece >= message_bytes / most_pieces)
        values.insert(std::clamp(piece, parameter.min_value, parameter.max_value));
    }
    values.insert(0);
    return values;
  }
  // A count, such as a radix or a window, or a switch.
  const int64_t largest = std::min<int64_t>(parameter.max_value, std::max(ranks, 8));
  values = {parameter.min_value, largest};
  for (int64_t value = 1; value < largest; value = value < 4 ? value + 1 : value * 2) values.insert(value);
  return values;
}

}  // namespace

std::vector<Choice> Entrant::variants(const Choice& from, uint64_t message_bytes, int ranks) const {
  std::vector<Choice> list;
  for (const colltool_parameter& parameter : parameters) {
    for (int64_t value : values_to_try(parameter, message_bytes, ranks))
      add_changed(list, *this, from, parameter, value);
  }
  return list;
}

std::vector<Choice> Entrant::neighbours(const Choice& from) const {
  std::vector<Choice> list;
  for (const colltool_parameter& parameter : parameters) {
    const int64_t value = value_in(from, parameter);
    if (value == parameter.default_value || value <= 0) continue;
    add_changed(list, *this, from, parameter, value / 2);
    if (value <= parameter.max_value / 2) add_changed(list, *this, from, parameter, value * 2);
  }
  return list;
}

std::vector<Entrant> eligible_entrants(const selection::Policy& policy, const registry::Registry& registry,
                                       const selection::TeamFacts& team, Collective collective) {
  std::vector<Entrant> entrants = {{bench::native_choice}};
  for (const registry::Component& component : registry.components()) {
    for (const registry::Algorithm* algorithm : component.algorithms_for(collective)) {
      Entrant entrant = {{component.name, algorithm->name},
                         {rules::unbounded, 0},
                         algorithm->parameter_list,
                         verify::has_levels(algorithm)};
      for (const Span& span :
           spans_of(selection::select(policy, registry, team, collective, &entrant.choice))) {
        if (entrant.is_algorithm_of(span.choice))
          entrant.bytes = {std::min(entrant.bytes.min, span.bytes.min), span.bytes.max};
      }
      if (!entrant.bytes.empty()) entrants.push_back(std::move(entrant));
    }
  }
  return entrants;
}

}  // namespace colltool::tune
