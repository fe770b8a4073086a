// Adding 1.5 * 2^(52 + k) to a smaller double rounds it to a multiple of 2^k and leaves that multiple in the
// low bits, where integer lanes can add it up. What rounding dropped is exact too, and goes to the next
// slice, 52 bits lower. Most blocks need two slices. Highway compiles this file once for each instruction
// set.
#include "rtop/library/exact_kernels.hpp"

#include <bit>

#include "reduce/highway_targets.hpp"
#include "rtop/library/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rtop/library/exact_kernels.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colltool::rtop::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<double> reals;
constexpr hn::RebindToSigned<decltype(reals)> integers;
constexpr hn::RebindToUnsigned<decltype(reals)> words;
constexpr size_t lanes = hn::MaxLanes(reals);

constexpr int slice_bits = 52;
constexpr int most_passes = std::max<int>(1, lanes * 3 / 4);  // beyond this, scalar code is faster
// Biased exponents between which no slice overflows or meets a subnormal number.
constexpr int lowest_safe = 160;
constexpr int highest_safe = 2043;

template <class V>
HWY_INLINE auto magnitude_bits(V values) {
  return hn::And(hn::BitCast(integers, values), hn::Set(integers, INT64_MAX));
}

// Makes a zero the largest of all, and lowers any other exponent by at most one.
template <class V>
HWY_INLINE V zero_last(V bits) {
  return hn::And(bits - hn::Set(integers, 1), hn::Set(integers, INT64_MAX));
}

// Adds the slices whose units are 2^unit and 2^(unit - 52).
template <bool KeepRest>
HWY_INLINE void add_two_slices(const double* x, size_t size, int unit, double* rest, Digits& digits,
                               const double* next) {
  const auto anchor_bits = [](int exponent) {
    return static_cast<uint64_t>(exponent + 1075) << 52 | uint64_t{1} << 51;
  };
  const auto upper = hn::BitCast(reals, hn::Set(words, anchor_bits(unit)));
  const auto lower = hn::BitCast(reals, hn::Set(words, anchor_bits(unit - slice_bits)));
  auto upper_sum = hn::Zero(words);
  auto lower_sum = upper_sum;
  for (size_t at = 0; at < size; at += lanes) {
    __builtin_prefetch(next + at);
    const auto values = hn::LoadU(reals, x + at);
    const auto high = values + upper;
    const auto remainder = values - (high - upper);
    const auto low = remainder + lower;
    upper_sum += hn::BitCast(words, high);
    lower_sum += hn::BitCast(words, low);
    if (KeepRest) hn::Store(remainder - (low - lower), reals, rest + at);
  }
  // Only now, without the anchors, are the lanes small enough to add up without wrapping.
  upper_sum -= hn::Set(words, size / lanes * anchor_bits(unit));
  lower_sum -= hn::Set(words, size / lanes * anchor_bits(unit - slice_bits));
  digits.add(hn::GetLane(hn::SumOfLanes(integers, hn::BitCast(integers, upper_sum))), unit);
  digits.add(hn::GetLane(hn::SumOfLanes(integers, hn::BitCast(integers, lower_sum))), unit - slice_bits);
}

Sliced slice(const double* x, size_t size, Digits& digits, const double* next) {
  auto largest = hn::Zero(integers);
  auto smallest = hn::Set(integers, INT64_MAX);
  for (size_t at = 0; at < size; at += 2 * lanes) {
    const auto one = magnitude_bits(hn::LoadU(reals, x + at));
    const auto other = magnitude_bits(hn::LoadU(reals, x + at + lanes));
    largest = hn::Max(largest, hn::Max(one, other));
    smallest = hn::Min(smallest, hn::Min(zero_last(one), zero_last(other)));
  }
  const int64_t largest_bits = hn::GetLane(hn::MaxOfLanes(integers, largest));
  if (largest_bits == 0) return Sliced::done;
  const int top = static_cast<int>(largest_bits >> 52);
  const int bottom = static_cast<int>(hn::GetLane(hn::MinOfLanes(integers, smallest)) >> 52);
  if (top == 2047) return Sliced::not_finite;

  int unit = top - 1073;  // elements are below 2^51 units
  const int finest = bottom - 1075;
  const int passes = (unit - finest + slice_bits - 1) / slice_bits / 2 + 1;
  if (top > highest_safe || bottom < lowest_safe || passes > most_passes) return Sliced::too_wide;
  HWY_ALIGN double rest[exact_block];
  for (int pass = 1; pass < passes; ++pass, unit -= 2 * slice_bits, x = rest) {
    add_two_slices<true>(x, size, unit, rest, digits, next);
  }
  add_two_slices<false>(x, size, unit, nullptr, digits, next);
  return Sliced::done;
}

bool split(const double* x, const double* y, size_t size, double* rounded, double* errors) {
  if (!HWY_NATIVE_FMA) return false;
  const auto zero = hn::Zero(integers);
  const auto tiny = hn::Set(integers, int64_t{lowest_safe} << 52);
  const auto huge = hn::Set(integers, int64_t{highest_safe} << 52);
  auto unsafe = zero < zero;
  for (size_t at = 0; at < size; at += lanes) {
    const auto left = hn::LoadU(reals, x + at);
    const auto right = hn::LoadU(reals, y + at);
    const auto product = left * right;
    hn::StoreU(product, reals, rounded + at);
    hn::StoreU(hn::MulSub(left, right, product), reals, errors + at);
    const auto bits = magnitude_bits(product);
    const auto has_zero = hn::Or(magnitude_bits(left) == zero, magnitude_bits(right) == zero);
    unsafe = hn::Or(unsafe, hn::Or(bits > huge, hn::AndNot(has_zero, bits < tiny)));
  }
  return hn::AllFalse(integers, unsafe);
}

}  // namespace
}  // namespace colltool::rtop::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colltool::rtop {

Sliced add_in_slices(const double* x, size_t size, Digits& digits, const double* next) {
  return COLLTOOL_FOR_INSTRUCTION_SET(instruction_set(), slice)(x, size, digits, next);
}

bool split_products(const double* x, const double* y, size_t size, double* rounded, double* errors) {
  return COLLTOOL_FOR_INSTRUCTION_SET(instruction_set(), split)(x, y, size, rounded, errors);
}

}  // namespace colltool::rtop
#endif
