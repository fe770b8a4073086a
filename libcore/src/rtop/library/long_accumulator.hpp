// Fixed-point numbers wide enough for any sum of doubles or of their products. All arithmetic is on
// integers, so neither the rounding mode nor flushing to zero matters.
#pragma once

#include <RTOp.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace colltool::rtop {

// Two's complement, lowest limb first. Equal numbers have equal bits.
using Limbs = std::span<RTOp_index_type>;

void add_limbs(std::span<const RTOp_index_type> in, Limbs inout);

// The nearest double, ties to even, of `limbs` times 2^lowest.
double round_limbs(std::span<const RTOp_index_type> limbs, int lowest);

// Takes terms without carrying: each digit stands for 32 bits, and has room for 2^31 terms.
class Digits {
 public:
  static constexpr size_t most_limbs = 67;

  Digits(size_t limbs, int lowest) : lowest_(lowest) { std::fill_n(digits_, 2 * limbs, 0); }

  // Adds value times 2^exponent.
  void add(int64_t value, int exponent) {
    const auto position = static_cast<unsigned>(exponent - lowest_);
    const __int128 shifted = static_cast<__int128>(value) * (int64_t{1} << position % 32);
    int64_t* digit = digits_ + position / 32;
    digit[0] += static_cast<uint32_t>(shifted);
    digit[1] += static_cast<uint32_t>(shifted >> 32);
    digit[2] += static_cast<int64_t>(shifted >> 64);
  }

  void add_to(Limbs limbs) const;

 private:
  int64_t digits_[2 * most_limbs];
  int lowest_;
};

}  // namespace colltool::rtop
