// The operations on single elements, which define what the vector kernels must give.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "reduce/kernels.hpp"

namespace colltool::reduce {

template <class T>
[[gnu::always_inline]] inline T load_element(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
[[gnu::always_inline]] inline void store_element(std::byte* to, T value) {
  // The x87 format has padding, which must not differ between ranks or leak the stack.
  constexpr bool padded = std::is_same_v<T, long double> && std::numeric_limits<T>::digits == 64;
  constexpr size_t used = padded ? 10 : sizeof value;
  std::memcpy(to, &value, used);
  if constexpr (padded) std::memset(to + used, 0, sizeof value - used);
}

template <bool Least, class T>
[[gnu::always_inline]] inline T extreme(T left, T right) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isunordered(left, right)) return std::numeric_limits<T>::quiet_NaN();
    if (left == right) return std::signbit(left) == Least ? left : right;
  }
  return (Least ? left < right : left > right) ? left : right;
}

// Integers must be unsigned except for min and max, so that they wrap.
template <Operation Op, class T>
[[gnu::always_inline]] inline T combine(T left, T right) {
  using enum Operation;
  if constexpr (Op == sum) return left + right;
  if constexpr (Op == product) return std::common_type_t<T, unsigned>{left} * right;
  if constexpr (Op == min || Op == max) return extreme<Op == min>(left, right);
  if constexpr (Op == logical_and) return (left != 0) & (right != 0);
  if constexpr (Op == logical_or) return (left | right) != 0;
  if constexpr (Op == logical_xor) return (left != 0) != (right != 0);
  if constexpr (Op == bit_and) return left & right;
  if constexpr (Op == bit_or) return left | right;
  if constexpr (Op == bit_xor) return left ^ right;
}

template <Operation Op, class T>
[[gnu::always_inline]] inline void combine_elements(std::byte* to, const std::byte* left,
                                                    const std::byte* right, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at += sizeof(T)) {
    store_element(to + at, combine<Op>(load_element<T>(left + at), load_element<T>(right + at)));
  }
}

}  // namespace colltool::reduce
