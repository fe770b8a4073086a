// Highway compiles this file once for each instruction set.
#include "reduce/vector_kernels.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "reduce/highway_targets.hpp"
#include "reduce/scalar.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reduce/vector_kernels.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colltool::reduce::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET != HWY_SCALAR
template <class D, class V>
HWY_INLINE V multiply(D d, V left, V right) {
  if constexpr (sizeof(hn::TFromD<D>) == 1) {  // no instruction multiplies bytes
    const hn::Repartition<uint16_t, D> wide;
    const auto a = hn::BitCast(wide, left);
    const auto b = hn::BitCast(wide, right);
    const auto even = hn::And(hn::Mul(a, b), hn::Set(wide, 0x00ff));
    const auto odd = hn::Mul(hn::ShiftRight<8>(a), hn::And(b, hn::Set(wide, 0xff00)));
    return hn::BitCast(d, hn::Or(even, odd));
  } else {
    return hn::Mul(left, right);
  }
}

template <bool Least, class D, class V>
HWY_INLINE V extreme_lanes(D d, V left, V right) {
  using T = hn::TFromD<D>;
  if constexpr (std::is_floating_point_v<T>) {
    // The instructions raise "invalid" for any NaN, so they see none.
    const auto is_nan = hn::Or(hn::IsNaN(left), hn::IsNaN(right));
    const V a = hn::IfThenZeroElse(is_nan, left);
    const V b = hn::IfThenZeroElse(is_nan, right);
    // They give their second operand for two zeros, so both orders together settle the sign.
    const V number = Least ? hn::Or(hn::Min(a, b), hn::Min(b, a)) : hn::And(hn::Max(a, b), hn::Max(b, a));
    return hn::IfThenElse(is_nan, hn::Set(d, std::numeric_limits<T>::quiet_NaN()), number);
  } else {
    return Least ? hn::Min(left, right) : hn::Max(left, right);
  }
}

template <class D, class V>
HWY_INLINE V truth(D d, V lanes) {
  return hn::IfThenZeroElse(hn::Eq(lanes, hn::Zero(d)), hn::Set(d, 1));
}

template <Operation Op, class D, class V>
HWY_INLINE V combine_lanes(D d, V left, V right) {
  using enum Operation;
  if constexpr (Op == sum) return hn::Add(left, right);
  if constexpr (Op == product) return multiply(d, left, right);
  if constexpr (Op == min || Op == max) return extreme_lanes<Op == min>(d, left, right);
  if constexpr (Op == logical_and) return hn::And(truth(d, left), truth(d, right));
  if constexpr (Op == logical_or) return truth(d, hn::Or(left, right));
  if constexpr (Op == logical_xor) return hn::Xor(truth(d, left), truth(d, right));
  if constexpr (Op == bit_and) return hn::And(left, right);
  if constexpr (Op == bit_or) return hn::Or(left, right);
  if constexpr (Op == bit_xor) return hn::Xor(left, right);
}

// Handles the whole vectors from `at` on, and returns where they end.
template <Operation Op, class D>
HWY_INLINE size_t combine_vectors(D d, void* to, const void* left, const void* right, size_t at,
                                  size_t bytes) {
  const hn::Repartition<uint8_t, D> raw;  // elements may be misaligned
  for (; at + hn::Lanes(raw) <= bytes; at += hn::Lanes(raw)) {
    const auto a = hn::BitCast(d, hn::LoadU(raw, static_cast<const uint8_t*>(left) + at));
    const auto b = hn::BitCast(d, hn::LoadU(raw, static_cast<const uint8_t*>(right) + at));
    hn::StoreU(hn::BitCast(raw, combine_lanes<Op>(d, a, b)), raw, static_cast<uint8_t*>(to) + at);
  }
  return at;
}
#endif

// Tails take narrower steps and no masks: a masked access stalls on bytes that were just stored.
template <Operation Op, class T>
void apply(const colltool_reducer*, void* to, const void* left, const void* right, size_t bytes) {
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  if (bytes >= 32) {
    at = combine_vectors<Op>(hn::ScalableTag<T>(), to, left, right, at, bytes);
    at = combine_vectors<Op>(hn::Full128<T>(), to, left, right, at, bytes);
  }
#endif
  combine_elements<Op, T>(static_cast<std::byte*>(to), static_cast<const std::byte*>(left),
                          static_cast<const std::byte*>(right), at, bytes);
}

template <Operation Op, class T>
constexpr colltool_reducer kernel{apply<Op, T>};

template <class T>
const colltool_reducer* find_for(Operation operation) {
  using enum Operation;
  if (operation == min) return &kernel<min, T>;
  if (operation == max) return &kernel<max, T>;
  if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    return find_for<std::make_unsigned_t<T>>(operation);
  } else {
    if (operation == sum) return &kernel<sum, T>;
    if (operation == product) return &kernel<product, T>;
    if constexpr (std::is_integral_v<T>) {
      if (operation == logical_and) return &kernel<logical_and, T>;
      if (operation == logical_or) return &kernel<logical_or, T>;
      if (operation == logical_xor) return &kernel<logical_xor, T>;
      if (operation == bit_and) return &kernel<bit_and, T>;
      if (operation == bit_or) return &kernel<bit_or, T>;
      if (operation == bit_xor) return &kernel<bit_xor, T>;
    }
    return nullptr;
  }
}

const colltool_reducer* find(Operation operation, Element element) {
  switch (element) {
    case Element::int8: return find_for<int8_t>(operation);
    case Element::int16: return find_for<int16_t>(operation);
    case Element::int32: return find_for<int32_t>(operation);
    case Element::int64: return find_for<int64_t>(operation);
    case Element::uint8: return find_for<uint8_t>(operation);
    case Element::uint16: return find_for<uint16_t>(operation);
    case Element::uint32: return find_for<uint32_t>(operation);
    case Element::uint64: return find_for<uint64_t>(operation);
    case Element::float32: return find_for<float>(operation);
    case Element::float64: return find_for<double>(operation);
    default: return nullptr;
  }
}

// Streams whole cache lines only, since a partial one would have to be read after all.
void stream(uint8_t* to, const uint8_t* from, size_t bytes) {
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  constexpr size_t line = 64;
  const hn::ScalableTag<uint8_t> d;
  at = std::min(bytes, -reinterpret_cast<uintptr_t>(to) % line);
  std::memcpy(to, from, at);
  for (const size_t end = at + (bytes - at) / line * line; at < end; at += hn::Lanes(d)) {
    hn::Stream(hn::LoadU(d, from + at), d, to + at);
  }
#endif
  std::memcpy(to + at, from + at, bytes - at);
  hwy::FlushStream();
}

}  // namespace
}  // namespace colltool::reduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colltool::reduce {

const colltool_reducer* find_vector_kernel(Operation operation, Element element, InstructionSet set) {
  return COLLTOOL_FOR_INSTRUCTION_SET(set, find)(operation, element);
}

void copy_streaming(void* to, const void* from, size_t bytes) {
  static const InstructionSet set = best_instruction_set();
  if (bytes == 0) return;
  COLLTOOL_FOR_INSTRUCTION_SET(set, stream)
  (static_cast<uint8_t*>(to), static_cast<const uint8_t*>(from), bytes);
  std::atomic_thread_fence(std::memory_order_release);
}

}  // namespace colltool::reduce
#endif
