#include "mpich/calls.hpp"

#include <bit>
#include <climits>

namespace colltool::mpich {
namespace {

struct Wording {
  const char* yes;  // or the name of a number
  const char* no;
};

constexpr std::array<Wording, quantity_count> wordings = {{
    {"intercommunicator", "intracommunicator"},
    {"ranks"},
    {"ranks a power of two", "ranks no power of two"},
    {"one node", "several nodes"},
    {"ranks per node"},
    {"parent", "not parent"},
    {"a node's communicator", "no node's communicator"},
    {"the node roots' communicator", "not the node roots' communicator"},
    {"flat", "not flat"},
    {"node-consecutive", "not node-consecutive"},
    {"multi-threaded", "not multi-threaded"},
    {"size"},
    {"total size"},
    {"count"},
    {"count below pow2", "count from pow2 up"},
    {"commutative", "not commutative"},
    {"built-in operation", "user's operation"},
    {"in place", "not in place"},
    {"equal blocks", "unequal blocks"},
}};

constexpr uint64_t largest_value = std::numeric_limits<int64_t>::max();

std::string describe_half_steps(const Range& steps) {
  std::string text;
  if (steps.min > 2) text = (steps.min % 2 == 1 ? "above " : "from ") + std::to_string(steps.min / 2);
  if (steps.max >= largest_value) return text;
  return text + (text.empty() ? "" : " and ") + (steps.max % 2 == 1 ? "below " : "up to ") +
         std::to_string((steps.max + 1) / 2);
}

}  // namespace

const std::vector<Call>& all_calls() {
  static const std::vector<Call> calls = [] {
    std::vector<Call> list;
    for (bool is_nonblocking : {false, true}) {
      for (Collective collective : all_collectives) list.push_back({collective, is_nonblocking});
    }
    return list;
  }();
  return calls;
}

std::vector<std::string> call_names() {
  std::vector<std::string> names;
  for (const Call& call : all_calls()) names.push_back(call.name());
  return names;
}

std::optional<Call> find_call(std::string_view name) {
  for (const Call& call : all_calls()) {
    if (call.name() == name) return call;
  }
  return std::nullopt;
}

bool is_defined(Quantity quantity, Call call) {
  const Collective c = call.collective;
  const bool reduces_whole = c == COLLTOOL_REDUCE || c == COLLTOOL_ALLREDUCE;
  const bool is_reduce_scatter = is_reduction(c) && has_all_pairs(c);
  const bool is_alltoall = has_all_pairs(c) && !is_reduction(c);
  const bool is_allgather = c == COLLTOOL_ALLGATHER || c == COLLTOOL_ALLGATHERV;
  switch (quantity) {
    case Quantity::avg_bytes: return reduces_whole || c == COLLTOOL_BCAST || c == COLLTOOL_ALLTOALL;
    case Quantity::total_bytes:
      return reduces_whole || has_all_pairs(c) || is_allgather || (has_root(c) && !is_irregular(c));
    case Quantity::count:
    case Quantity::few:
      return reduces_whole || is_reduce_scatter || is_allgather || call == Call{COLLTOOL_BCAST};
    case Quantity::commutative: return reduces_whole || is_reduce_scatter;
    case Quantity::built_in: return reduces_whole;
    case Quantity::in_place: return is_alltoall;
    case Quantity::regular: return c == COLLTOOL_REDUCE_SCATTER;
    default: return true;
  }
}

bool counts_elements(Call call) {
  return call.collective == COLLTOOL_GATHER || call.collective == COLLTOOL_SCATTER ||
         call == Call{COLLTOOL_REDUCE_SCATTER_BLOCK, true};
}

Test Test::opposite() const {
  if (values == Range{}) return at_least(quantity, rules::unbounded);
  return values.min > 0 ? at_most(quantity, values.min - 1) : at_least(quantity, values.max + 1);
}

std::string describe(const Test& test) {
  const Wording& wording = wordings[static_cast<size_t>(test.quantity)];
  if (!is_number(test.quantity)) return test.values.min > 0 ? wording.yes : wording.no;
  const bool is_size = test.quantity == Quantity::avg_bytes || test.quantity == Quantity::total_bytes;
  return std::string(wording.yes) + " " +
         (test.quantity == Quantity::ranks_per_node ? describe_half_steps(test.values)
                                                    : format_range(test.values, is_size));
}

Calls::Calls(Call call) : call_(call) {
  for (size_t i = 0; i < quantity_count; ++i)
    values_[i] = {0, is_number(static_cast<Quantity>(i)) ? largest_value : 1};
  values_[static_cast<size_t>(Quantity::ranks)].min = 1;
  values_[static_cast<size_t>(Quantity::ranks_per_node)].min = half_steps(1, 1);
  const Collective c = call.collective;
  if (c == COLLTOOL_SCAN || c == COLLTOOL_EXSCAN || is_among_neighbors(c))
    values_[static_cast<size_t>(Quantity::inter)].max = 0;
}

Calls Calls::where(const Test& test) const {
  Calls part = *this;
  part.values_[static_cast<size_t>(test.quantity)] = (*this)[test.quantity] & test.values;
  return part;
}

Calls Calls::where(const std::vector<Test>& tests) const {
  Calls part = *this;
  for (const Test& test : tests) part = part.where(test);
  return part;
}

bool Calls::is_empty() const {
  using enum Quantity;
  if (std::ranges::any_of(values_, &Range::empty)) return true;
  const auto must = [&](Quantity quantity) { return (*this)[quantity].min > 0; };
  const auto cannot = [&](Quantity quantity) { return (*this)[quantity].max == 0; };
  const Range sizes = (*this)[ranks] & Range{1, INT_MAX};
  if (sizes.empty()) return true;
  const uint64_t largest_power = std::bit_floor(sizes.max);
  if (must(power_of_two) && largest_power < sizes.min) return true;
  if (cannot(power_of_two) && (sizes.max <= 2 || (sizes.min == sizes.max && sizes.min == largest_power)))
    return true;
  if (must(few) && (*this)[count].min >= largest_power) return true;
  if (must(built_in) && cannot(commutative)) return true;
  if (must(consecutive) && cannot(parent)) return true;
  constexpr std::array kinds = {parent, node, node_roots, flat};
  return std::ranges::count_if(kinds, must) > 1 || std::ranges::all_of(kinds, cannot);
}

std::vector<std::string> Calls::conditions(const Calls& wider) const {
  std::vector<std::string> list;
  for (size_t i = 0; i < quantity_count; ++i) {
    if (values_[i] != wider.values_[i]) list.push_back(describe({static_cast<Quantity>(i), values_[i]}));
  }
  return list;
}

}  // namespace colltool::mpich
