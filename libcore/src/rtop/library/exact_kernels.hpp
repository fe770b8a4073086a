// The vector paths of exact sums. They need rounding to nearest, and decline what they cannot do exactly.
#pragma once

#include "rtop/library/digits.hpp"

namespace colltool::rtop {

// Sizes are multiples of the grain, and at most a block.
inline constexpr size_t exact_grain = 16;
inline constexpr size_t exact_block = 1024;

enum class Sliced { done, too_wide, not_finite };

// Adds all elements to `digits`, or none. Meanwhile it prefetches as many from `next`.
Sliced add_in_slices(const double* x, size_t size, Digits& digits, const double* next);

// Writes each product as the sum of two doubles; false if one would overflow or underflow.
bool split_products(const double* x, const double* y, size_t size, double* rounded, double* errors);

}  // namespace colltool::rtop
