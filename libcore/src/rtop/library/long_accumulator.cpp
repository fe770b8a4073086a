#include "rtop/library/long_accumulator.hpp"

#include <bit>
#include <cmath>

namespace colltool::rtop {

namespace {

// The first position from `at` on whose word is not `filler`, going in steps of `Step`; else `end`.
template <int Step>
int skip_equal(const int64_t* words, int at, int end, int64_t filler) {
  const auto differs = [&](int i) { return words[at + Step * i] ^ filler; };
  while ((end - at) * Step >= 4 && (differs(0) | differs(1) | differs(2) | differs(3)) == 0) at += 4 * Step;
  while (at != end && differs(0) == 0) at += Step;
  return at;
}

}  // namespace

void add_limbs(std::span<const RTOp_index_type> in, Limbs inout) {
  const int count = static_cast<int>(in.size());
  uint64_t carry = 0;
  for (int i = skip_equal<1>(in.data(), 0, count, 0); i < count; ++i) {
    const uint64_t partial = static_cast<uint64_t>(in[i]) + static_cast<uint64_t>(inout[i]);
    const uint64_t total = partial + carry;
    carry = (partial < static_cast<uint64_t>(in[i])) + (total < partial);
    inout[i] = static_cast<int64_t>(total);
  }
}

void Digits::add_to(Limbs limbs) const {
  const int count = static_cast<int>(limbs.size());
  const int first = skip_equal<1>(digits_, 0, 2 * count, 0);
  const int last = skip_equal<-1>(digits_, 2 * count - 1, first - 1, 0);
  __int128 carry = 0;
  for (int i = first / 2; i < count && (2 * i <= last || carry != 0); ++i) {
    carry +=
        (static_cast<__int128>(digits_[2 * i + 1]) << 32) + digits_[2 * i] + static_cast<uint64_t>(limbs[i]);
    limbs[i] = static_cast<int64_t>(carry);
    carry >>= 64;
  }
}

double round_limbs(std::span<const RTOp_index_type> limbs, int lowest) {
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
  const auto bits_from = [&](int position) {
    const auto pair =
        static_cast<unsigned __int128>(magnitude(position / 64 + 1)) << 64 | magnitude(position / 64);
    return static_cast<uint64_t>(pair >> position % 64);
  };
  const int top = skip_equal<-1>(limbs.data(), count - 1, bottom, negative ? -1 : 0);

  const int highest_bit = 64 * top + 63 - std::countl_zero(magnitude(top));
  const int lowest_bit = 64 * bottom + std::countr_zero(magnitude(bottom));
  const int subnormal_bit = -1074 - lowest;
  const int last_kept = std::max(highest_bit - 52, subnormal_bit);
  uint64_t mantissa = bits_from(last_kept);
  const bool half = last_kept > 0 && (bits_from(last_kept - 1) & 1) != 0;
  if (half && (lowest_bit < last_kept - 1 || (mantissa & 1) != 0)) ++mantissa;

  // The mantissa's leading bit, and any carry from rounding, add themselves to the exponent.
  const uint64_t bits = (static_cast<uint64_t>(last_kept - subnormal_bit) << 52) + mantissa;
  return std::bit_cast<double>(std::min(bits, std::bit_cast<uint64_t>(HUGE_VAL)) | uint64_t{negative} << 63);
}

}  // namespace colltool::rtop
