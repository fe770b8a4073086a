// Fixed-point numbers wide enough for any sum of floating-point numbers. All arithmetic is on integers, so
// neither the rounding mode nor flushing to zero matters.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>

namespace colltool::reduce {

// Two's complement, lowest limb first. Equal numbers have equal bits.
using Limbs = std::span<int64_t>;

// A binary floating-point type, as if its leading bit were implied.
template <typename Real>
struct Format {
  using Limits = std::numeric_limits<Real>;
  using Bits = std::conditional_t<sizeof(Real) <= 8, uint64_t, unsigned __int128>;
  static constexpr int fraction_bits = Limits::digits - 1;
  static constexpr int highest_biased = 2 * Limits::max_exponent - 1;   // of infinities and NaNs
  static constexpr int lowest = Limits::min_exponent - Limits::digits;  // the exponent of the least subnormal
  static constexpr Bits infinity = Bits{highest_biased} << fraction_bits;
  static constexpr Bits sign = Bits{highest_biased + 1} << fraction_bits;
};

// The first position from `at` on whose word is not `filler`, going in steps of `Step`; else `end`.
template <int Step>
int skip_equal(const int64_t* words, int at, int end, int64_t filler) {
  const auto differs = [&](int i) { return words[at + Step * i] ^ filler; };
  while ((end - at) * Step >= 4 && (differs(0) | differs(1) | differs(2) | differs(3)) == 0) at += 4 * Step;
  while (at != end && differs(0) == 0) at += Step;
  return at;
}

void add_limbs(std::span<const int64_t> in, Limbs inout);

// The bits of the nearest Real, ties to even, of `limbs` times 2^lowest.
template <typename Real>
[[gnu::always_inline]] inline typename Format<Real>::Bits round_limbs(std::span<const int64_t> limbs,
                                                                      int lowest) {
  using F = Format<Real>;
  using Bits = typename F::Bits;
  const int count = static_cast<int>(limbs.size());
  const int bottom = skip_equal<1>(limbs.data(), 0, count, 0);
  if (bottom == count) return 0;

  // Negating leaves the zeros at the bottom, negates the next limb and inverts those above.
  const bool negative = limbs.back() < 0;
  const auto magnitude = [&](int i) -> uint64_t {
    if (i < bottom || i >= count) return 0;
    const auto limb = static_cast<uint64_t>(limbs[i]);
    return !negative ? limb : i == bottom ? -limb : ~limb;
  };
  const auto word_from = [&](int position) {
    const auto pair =
        static_cast<unsigned __int128>(magnitude((position >> 6) + 1)) << 64 | magnitude(position >> 6);
    return static_cast<uint64_t>(pair >> (position & 63));
  };
  const int top = skip_equal<-1>(limbs.data(), count - 1, bottom, negative ? -1 : 0);

  const int highest_bit = 64 * top + 63 - std::countl_zero(magnitude(top));
  const int lowest_bit = 64 * bottom + std::countr_zero(magnitude(bottom));
  const int subnormal_bit = F::lowest - lowest;
  const int last_kept = std::max(highest_bit - F::fraction_bits, subnormal_bit);
  Bits mantissa = word_from(last_kept);
  if constexpr (F::fraction_bits >= 64) mantissa |= Bits{word_from(last_kept + 64)} << 64;
  const bool half = (word_from(last_kept - 1) & 1) != 0;
  mantissa += half && (lowest_bit < last_kept - 1 || (mantissa & 1) != 0) ? 1 : 0;

  // The mantissa's leading bit, and any carry from rounding, add themselves to the exponent.
  const Bits bits =
      (static_cast<Bits>(std::min(last_kept - subnormal_bit, F::highest_biased)) << F::fraction_bits) +
      mantissa;
  return std::min(bits, F::infinity) | (negative ? F::sign : 0);
}

}  // namespace colltool::reduce
