// Highway compiles this file once for each instruction set. Each formula is written once, for whole vectors
// and for the single lanes of a tail.
#include "rtop/library/kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "reduce/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rtop/library/kernels.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colltool::rtop::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Wide = hn::ScalableTag<double>;
using Single = hn::CappedTag<double, 1>;
constexpr size_t lanes = hn::MaxLanes(Wide());

// The operands at one position.
template <class D>
struct At {
  const Operands& operands;
  size_t position;
  HWY_INLINE auto x() const { return hn::LoadU(D(), operands.x + position); }
  HWY_INLINE auto y() const { return hn::LoadU(D(), operands.y + position); }
  HWY_INLINE auto z() const { return hn::LoadU(D(), operands.z + position); }
  HWY_INLINE auto a() const { return all(operands.a); }
  HWY_INLINE auto b() const { return all(operands.b); }
  HWY_INLINE auto all(double value) const { return hn::Set(D(), value); }
};

#define COLLTOOL_FORMULA(Name, ...)            \
  struct Name {                                \
    template <class D>                         \
    static HWY_INLINE auto of(const At<D> v) { \
      return __VA_ARGS__;                      \
    }                                          \
  }

// A NaN in any of the three comes through.
template <class V>
HWY_INLINE V clamped(V z, V lower, V upper) {
  const V raised = hn::IfThenElse(hn::Or(z < lower, hn::IsNaN(lower)), lower, z);
  return hn::IfThenElse(hn::Or(raised > upper, hn::IsNaN(upper)), upper, raised);
}

// Judged by signs, since the quotient of a step backwards may underflow to zero. Lanes that do not count
// divide by one, for programs that trap a division by zero.
template <class V>
HWY_INLINE V forward_step(V gap, V direction, V zero, V one, V infinity) {
  const auto backwards = hn::Or(hn::And(gap < zero, zero < direction), hn::And(zero < gap, direction < zero));
  const auto ignored = hn::Or(backwards, hn::AndNot(hn::IsNaN(gap), direction == zero));
  return hn::IfThenElse(ignored, infinity, hn::Abs(gap / hn::IfThenElse(ignored, one, direction)));
}

COLLTOOL_FORMULA(Constant, v.a());
COLLTOOL_FORMULA(Same, v.x());
COLLTOOL_FORMULA(Shifted, v.a() + v.x());
COLLTOOL_FORMULA(Scaled, v.a() * v.x());
COLLTOOL_FORMULA(Combined, v.a() * v.x() + v.b() * v.y());
COLLTOOL_FORMULA(Product, v.x() * v.y());
COLLTOOL_FORMULA(Quotient, v.x() / v.y());
COLLTOOL_FORMULA(Magnitude, hn::Abs(v.x()));
COLLTOOL_FORMULA(Inverse, v.all(1) / v.x());
COLLTOOL_FORMULA(Square, Scaled::of(v) * Scaled::of(v));
COLLTOOL_FORMULA(WeightedSquare, hn::IfThenElse(v.x() < v.all(0), v.all(NAN), v.x() * v.y() * v.y()));
COLLTOOL_FORMULA(Weighted, hn::Sqrt(v.x()) * v.y());
COLLTOOL_FORMULA(Nonzero, hn::IfThenZeroElse(v.x() == v.all(0), v.all(1)));
COLLTOOL_FORMULA(NotFinite, hn::IfThenZeroElse(hn::Abs(v.x()) < v.all(INFINITY), v.all(1)));
COLLTOOL_FORMULA(Above, hn::IfThenElse(v.x() <= v.a(), v.all(INFINITY), v.x()));
COLLTOOL_FORMULA(Below, hn::IfThenElse(v.x() >= v.a(), v.all(-INFINITY), v.x()));
COLLTOOL_FORMULA(Steps, forward_step(v.a() - v.x(), v.y(), v.all(0), v.all(1), v.all(INFINITY)));
COLLTOOL_FORMULA(Wanted, hn::Or(hn::Or(v.x() == v.a(), v.x() == v.b()), hn::IsNaN(v.x())));
COLLTOOL_FORMULA(Clamped, clamped(v.z(), v.a(), v.b()));
COLLTOOL_FORMULA(ClampedBetween, clamped(v.z(), v.x(), v.y()));
#undef COLLTOOL_FORMULA

template <class Formula>
double add_up(const Operands& operands) {
  auto first = hn::Zero(Wide());
  auto second = first;
  auto third = first;
  auto fourth = first;
  size_t at = 0;
  for (; at + 4 * lanes <= operands.size; at += 4 * lanes) {
    first += Formula::of(At<Wide>{operands, at});
    second += Formula::of(At<Wide>{operands, at + lanes});
    third += Formula::of(At<Wide>{operands, at + 2 * lanes});
    fourth += Formula::of(At<Wide>{operands, at + 3 * lanes});
  }
  for (; at + lanes <= operands.size; at += lanes) first += Formula::of(At<Wide>{operands, at});
  double total = hn::GetLane(hn::SumOfLanes(Wide(), (first + second) + (third + fourth)));
  for (; at < operands.size; ++at) total += hn::GetLane(Formula::of(At<Single>{operands, at}));
  return total;
}

// Swaps a double's bits for an integer that sorts as it does, with NaNs beyond the infinities, and back.
HWY_INLINE int64_t sortable(int64_t bits) { return bits ^ ((bits >> 63) & INT64_MAX); }

template <class Formula>
HWY_INLINE auto sortable_lanes(const Operands& operands, size_t at) {
  const hn::RebindToSigned<Wide> d;
  const auto bits = hn::BitCast(d, Formula::of(At<Wide>{operands, at}));
  return hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), hn::Set(d, INT64_MAX)));
}

template <class Formula>
Range extremes(const Operands& operands) {
  const hn::RebindToSigned<Wide> d;
  auto low = hn::Set(d, sortable(std::bit_cast<int64_t>(HUGE_VAL)));
  auto high = hn::Set(d, sortable(std::bit_cast<int64_t>(-HUGE_VAL)));
  size_t at = 0;
  for (; at + 2 * lanes <= operands.size; at += 2 * lanes) {
    const auto one = sortable_lanes<Formula>(operands, at);
    const auto other = sortable_lanes<Formula>(operands, at + lanes);
    low = hn::Min(low, hn::Min(one, other));
    high = hn::Max(high, hn::Max(one, other));
  }
  int64_t least = hn::GetLane(hn::MinOfLanes(d, low));
  int64_t greatest = hn::GetLane(hn::MaxOfLanes(d, high));
  for (; at < operands.size; ++at) {
    const int64_t key = sortable(std::bit_cast<int64_t>(hn::GetLane(Formula::of(At<Single>{operands, at}))));
    least = std::min(least, key);
    greatest = std::max(greatest, key);
  }
  const Range range{std::bit_cast<double>(sortable(least)), std::bit_cast<double>(sortable(greatest))};
  return std::isunordered(range.least, range.greatest) ? Range{NAN, NAN} : range;
}

size_t find_first(const Operands& operands) {
  size_t at = 0;
  for (; at + lanes <= operands.size; at += lanes) {
    const intptr_t lane = hn::FindFirstTrue(Wide(), Wanted::of(At<Wide>{operands, at}));
    if (lane >= 0) return at + lane;
  }
  while (at < operands.size && hn::AllFalse(Single(), Wanted::of(At<Single>{operands, at}))) ++at;
  return at;
}

template <class Formula>
void store_each(const Operands& shared) {
  const Operands operands = shared;  // which no store can change
  size_t at = 0;
  for (; at + lanes <= operands.size; at += lanes) {
    hn::StoreU(Formula::of(At<Wide>{operands, at}), Wide(), operands.z + at);
  }
  for (; at < operands.size; ++at) operands.z[at] = hn::GetLane(Formula::of(At<Single>{operands, at}));
}

constexpr Kernels compiled{
    .sum = add_up<Same>,
    .dot = add_up<Product>,
    .sum_of_magnitudes = add_up<Magnitude>,
    .sum_of_squares = add_up<Square>,
    .weighted_squares = add_up<WeightedSquare>,
    .count_nonzeros = add_up<Nonzero>,
    .count_not_finite = add_up<NotFinite>,
    .range = extremes<Same>,
    .range_above = extremes<Above>,
    .range_below = extremes<Below>,
    .range_of_steps = extremes<Steps>,
    .find = find_first,
    .fill = store_each<Constant>,
    .copy = store_each<Same>,
    .shift = store_each<Shifted>,
    .scale = store_each<Scaled>,
    .axpby = store_each<Combined>,
    .multiply = store_each<Product>,
    .divide = store_each<Quotient>,
    .magnitude = store_each<Magnitude>,
    .reciprocal = store_each<Inverse>,
    .weigh = store_each<Weighted>,
    .clamp = store_each<Clamped>,
    .clamp_between = store_each<ClampedBetween>,
};

}  // namespace
}  // namespace colltool::rtop::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const colltool::rtop::Kernels& colltool::rtop::kernels() {
  return COLLTOOL_FOR_INSTRUCTION_SET(instruction_set(), compiled);
}
#endif
