// The fast way into a long accumulator, for many doubles or their products.
#pragma once

#include "reduce/long_accumulator.hpp"

namespace colltool::rtop {

using reduce::Limbs;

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
