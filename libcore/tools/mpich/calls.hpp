// Sets of calls, by the quantities that MPICH's selection trees can test.
#pragma once

#include "rules/model.hpp"

namespace colltool::mpich {

using rules::Range;
using rules::Target;

// A collective as a tree names it. Persistent calls take the nonblocking one's branch.
struct Call {
  Collective collective = COLLTOOL_BARRIER;
  bool is_nonblocking = false;

  std::string name() const {
    return call_name(collective, is_nonblocking ? Form::nonblocking : Form::blocking);
  }
  bool operator==(const Call&) const = default;
};

// All 44.
const std::vector<Call>& all_calls();
std::vector<std::string> call_names();
std::optional<Call> find_call(std::string_view name);

enum class Quantity : uint8_t {
  // MPICH settles these when it makes a communicator,
  inter,
  ranks,
  power_of_two,
  one_node,
  ranks_per_node,  // the mean, as half_steps() gives it
  parent,
  node,  // Only 4.0 tells these three apart.
  node_roots,
  flat,
  consecutive,
  // and these at each call.
  threaded,
  avg_bytes,
  total_bytes,
  count,
  few,  // The count is below the largest power of two that is not above the ranks.
  commutative,
  built_in,
  in_place,
  regular
};
inline constexpr size_t quantity_count = static_cast<size_t>(Quantity::regular) + 1;

constexpr bool is_per_call(Quantity quantity) { return quantity >= Quantity::threaded; }
constexpr bool is_number(Quantity quantity) {
  using enum Quantity;
  return quantity == ranks || quantity == ranks_per_node || (quantity >= avg_bytes && quantity <= count);
}
// Whether MPICH can work it out for this collective.
bool is_defined(Quantity quantity, Call call);
// Whether its total size is in elements, not bytes.
bool counts_elements(Call call);
// 2N for exactly N, and 2N + 1 for all between N and N + 1.
constexpr uint64_t half_steps(uint64_t ranks, uint64_t nodes) {
  return ranks / nodes * 2 + (ranks % nodes != 0 ? 1 : 0);
}

// A bound on one side. No is 0, and yes is more.
struct Test {
  Quantity quantity = Quantity::inter;
  Range values;

  Test opposite() const;
  bool operator==(const Test&) const = default;
};

constexpr Test at_least(Quantity quantity, uint64_t value) { return {quantity, {value, rules::unbounded}}; }
constexpr Test at_most(Quantity quantity, uint64_t value) { return {quantity, {0, value}}; }
constexpr Test yes(Quantity quantity) { return at_least(quantity, 1); }
constexpr Test no(Quantity quantity) { return at_most(quantity, 0); }

// Such as "ranks 8.." or "not in place".
std::string describe(const Test& test);

// The calls of one collective for which each quantity lies in a range.
class Calls {
 public:
  // All that a program can make.
  explicit Calls(Call call);

  Call call() const { return call_; }
  const Range& operator[](Quantity quantity) const { return values_[static_cast<size_t>(quantity)]; }
  Calls where(const Test& test) const;
  Calls where(const std::vector<Test>& tests) const;
  Calls none() const { return where(no(Quantity::ranks)); }

  bool is_empty() const;
  bool all_meet(const Test& test) const { return where(test.opposite()).is_empty(); }
  // What sets them apart within `wider`.
  std::vector<std::string> conditions(const Calls& wider) const;
  std::vector<std::string> conditions() const { return conditions(Calls(call_)); }

 private:
  Call call_;
  std::array<Range, quantity_count> values_;
};

}  // namespace colltool::mpich
