#include "reduce/exact_kernels.hpp"

#include <array>
#include <cstring>

#include "base/floating_point.hpp"
#include "reduce/long_accumulator.hpp"

namespace colltool::reduce {
namespace {

// What the terms of a sum were, beyond their finite values.
enum Seen : int64_t { plus_infinity = 1, minus_infinity = 2, not_a_number = 4, other_than_minus_zero = 8 };

template <typename Real>
class Exactly {
  using F = Format<Real>;
  using Bits = typename F::Bits;
  static constexpr Bits leading_bit = Bits{1} << F::fraction_bits;
  static constexpr bool stores_leading_bit = F::fraction_bits == 63;  // x87's long double
  static constexpr int carry_bits = 32;  // for as many terms as there can be ranks, and a sign
  static constexpr int limb_count = (F::highest_biased + F::fraction_bits + carry_bits) / 64 + 1;

  struct Accumulator {
    std::array<int64_t, limb_count> limbs;
    int64_t seen;
  };

  // mantissa * 2^(F::lowest + position), with a mantissa of 0 unless it is finite.
  struct Term {
    Bits mantissa;
    int position;
    bool is_negative;
    int64_t seen;
  };

  [[gnu::always_inline]] static Term term_at(const std::byte* from) {
    std::conditional_t<sizeof(Real) == 4, uint32_t, Bits> stored = 0;
    std::memcpy(&stored, from, sizeof stored);
    const Bits fraction = stored % leading_bit;
    const auto upper = static_cast<int>(stored >> (F::fraction_bits + (stores_leading_bit ? 1 : 0)) &
                                        (2 * F::highest_biased + 1));
    const int biased = upper & F::highest_biased;
    const bool is_negative = upper != biased;
    if (biased == F::highest_biased) [[unlikely]]
      return {0, 0, false, fraction != 0 ? not_a_number : is_negative ? minus_infinity : plus_infinity};
    const Bits mantissa = fraction | (biased != 0 ? leading_bit : 0);
    return {mantissa, std::max(biased - 1, 0), is_negative,
            mantissa != 0 || !is_negative ? int64_t{other_than_minus_zero} : 0};
  }

  [[gnu::always_inline]] static void store(std::byte* to, std::span<const int64_t> limbs, int position,
                                           int64_t seen) {
    const int64_t infinite = seen & ~other_than_minus_zero;
    Bits bits = seen == other_than_minus_zero ? round_limbs<Real>(limbs, F::lowest + position)
                : infinite == 0               ? F::sign
                : infinite == plus_infinity   ? F::infinity
                : infinite == minus_infinity  ? F::infinity | F::sign
                                              : F::infinity | leading_bit / 2;
    if constexpr (stores_leading_bit)
      bits = bits / leading_bit << 64 | ((bits & F::infinity) != 0 ? leading_bit : 0) | bits % leading_bit;
    const auto stored = static_cast<std::conditional_t<sizeof(Real) == 4, uint32_t, Bits>>(bits);
    std::memcpy(to, &stored, sizeof stored);
  }

  static void add_term(Limbs limbs, const Term& term, int position) {
    __int128 carry = 0;
    unsigned __int128 rest = term.mantissa;
    for (int at = position / 64, shift = position % 64; at < std::ssize(limbs) && (rest != 0 || carry != 0);
         ++at, shift = 0) {
      const __int128 part = static_cast<uint64_t>(rest << shift);
      rest >>= 64 - shift;
      carry += static_cast<uint64_t>(limbs[at]) + (term.is_negative ? -part : part);
      limbs[at] = static_cast<int64_t>(carry);
      carry >>= 64;
    }
  }

  // With only as many limbs as the terms' exponents span.
  static void sum_one(std::byte* to, const std::byte* first, int terms, size_t stride) {
    const std::byte* const end = first + terms * stride;
    int lowest = F::highest_biased, highest = 0;
    int64_t seen = 0;
    for (const std::byte* at = first; at != end; at += stride) {
      const Term term = term_at(at);
      seen |= term.seen;
      lowest = std::min(lowest, term.mantissa != 0 ? term.position : lowest);
      highest = std::max(highest, term.position);
    }
    lowest = std::min(lowest, highest);
    const int bits = highest - lowest + F::fraction_bits + 2 +
                     static_cast<int>(std::bit_width(static_cast<unsigned>(terms)));
    if (bits <= 128) {
      unsigned __int128 total = 0;
      for (const std::byte* at = first; at != end; at += stride) {
        const Term term = term_at(at);
        const auto magnitude = static_cast<unsigned __int128>(term.mantissa)
                               << std::max(term.position - lowest, 0);
        total += term.is_negative ? -magnitude : magnitude;
      }
      return store(to, std::array{static_cast<int64_t>(total), static_cast<int64_t>(total >> 64)}, lowest,
                   seen);
    }
    std::array<int64_t, limb_count> room;
    const Limbs limbs(room.data(), (bits + 63) / 64);
    std::ranges::fill(limbs, 0);
    for (const std::byte* at = first; at != end; at += stride) {
      const Term term = term_at(at);
      add_term(limbs, term, std::max(term.position - lowest, 0));
    }
    store(to, limbs, lowest, seen);
  }

  // A running sum and its rounding errors, for a line of elements at once. Where the errors too add up
  // without rounding, as they mostly do, the two hold the exact sum and one addition rounds it.
  static size_t sum_lines(std::byte* to, const std::byte* first, int vectors, size_t bytes) {
    constexpr size_t line_bytes = 64, lane_bytes = 16, parts = line_bytes / lane_bytes;
    typedef Real Reals
        __attribute__((vector_size(lane_bytes)));  // NOLINT(modernize-use-using): GCC ignores it there
    using Words = uint64_t __attribute__((vector_size(lane_bytes)));
    const auto add = [](Reals& total, Reals term) {
      const Reals before = total;
      total += term;
      const Reals added = total - before;
      return (before - (total - added)) + (term - added);
    };
    const WithoutTraps to_nearest(FE_DFL_MODE);
    size_t at = 0;
    for (; at + line_bytes <= bytes; at += line_bytes) {
      Reals totals[parts], errors[parts] = {};
      Words lost = {};
      std::memcpy(totals, first + at, line_bytes);
      for (int vector = 1; vector < vectors; ++vector) {
#pragma GCC unroll 4
        for (size_t part = 0; part < parts; ++part) {
          Reals terms;
          std::memcpy(&terms, first + vector * bytes + at + part * lane_bytes, lane_bytes);
          lost |= std::bit_cast<Words>(add(errors[part], add(totals[part], terms)));
        }
      }
#pragma GCC unroll 4
      for (size_t part = 0; part < parts; ++part)
        totals[part] -= Real{0} - errors[part];  // keeps a sum of -0
      std::memcpy(to + at, totals, line_bytes);
      for (size_t real = at; (lost[0] | lost[1]) != 0 && real < at + line_bytes; real += sizeof(Real))
        sum_one(to + real, first + real, vectors, bytes);
    }
    return at;
  }

  static void sum(std::byte* to, const std::byte* first, int vectors, size_t bytes) {
    size_t at = 0;
    if constexpr (sizeof(Real) <= 8) {
      constexpr size_t least_bytes = 512;  // that pay for setting the mode
      if (vectors > 1 && bytes * vectors >= least_bytes) at = sum_lines(to, first, vectors, bytes);
    }
    for (; at < bytes; at += sizeof(Real)) sum_one(to + at, first + at, vectors, bytes);
  }

  static void widen(std::byte* accumulators, const std::byte* reals, size_t count) {
    for (size_t index = 0; index < count; ++index) {
      const Term term = term_at(reals + index * sizeof(Real));
      Accumulator wide{{}, term.seen};
      add_term(wide.limbs, term, term.position);
      std::memcpy(accumulators + index * sizeof wide, &wide, sizeof wide);
    }
  }

  static Accumulator accumulator_at(const void* first, size_t offset) {
    Accumulator wide;
    std::memcpy(&wide, static_cast<const std::byte*>(first) + offset, sizeof wide);
    return wide;
  }

  static void round(std::byte* reals, const std::byte* accumulators, size_t count) {
    for (size_t index = 0; index < count; ++index) {
      const Accumulator wide = accumulator_at(accumulators, index * sizeof wide);
      store(reals + index * sizeof(Real), wide.limbs, 0, wide.seen);
    }
  }

  static void add(const colltool_reducer* /*self*/, void* to, const void* left, const void* right,
                  size_t bytes) {
    for (size_t at = 0; at < bytes; at += sizeof(Accumulator)) {
      const Accumulator one = accumulator_at(left, at);
      Accumulator other = accumulator_at(right, at);
      add_limbs(one.limbs, other.limbs);
      other.seen |= one.seen;
      std::memcpy(static_cast<std::byte*>(to) + at, &other, sizeof other);
    }
  }

 public:
  static constexpr ExactKernels kernels = {sizeof(Real), sizeof(Accumulator), sum, widen, round, {add}};
};

}  // namespace

const ExactKernels* exact_kernels_for(const colltool_reducer* reducer) {
  const std::optional<KernelName> name = identify(reducer);
  if (!name || name->operation != Operation::sum) return nullptr;
  switch (name->element) {
    case Element::float32:
    case Element::complex_float: return &Exactly<float>::kernels;
    case Element::float64:
    case Element::complex_double: return &Exactly<double>::kernels;
    case Element::long_double:
    case Element::complex_long_double:
      // POWER's pair of doubles is no such format.
      return std::numeric_limits<long double>::is_iec559 ? &Exactly<long double>::kernels : nullptr;
    default: return nullptr;
  }
}

}  // namespace colltool::reduce
