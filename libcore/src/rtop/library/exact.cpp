// Correctly rounded sums and dot products. A block takes the fastest exact way that suits it: vector slices,
// a bin for each exponent (after Neal, "Fast Exact Summation Using Small and Large Superaccumulators"), or
// one element at a time.
#include <bit>
#include <cmath>
#include <colltool/rtop/library.hpp>
#include <memory>

#include "rtop/library/blocks.hpp"
#include "rtop/library/exact_kernels.hpp"
#include "rtop/library/library.hpp"

namespace colltool::rtop {
namespace {

constexpr Index plus_infinity_seen = 1;
constexpr Index minus_infinity_seen = 2;
constexpr Index nan_seen = 4;

constexpr uint64_t hidden_bit = uint64_t{1} << 52;

// By trial: on x86 fegetround reads only the x87 unit's mode, and interval libraries set only the other.
bool rounds_to_nearest() {
  const volatile double tiny = 0x1p-60;
  return 1 + tiny == 1 - tiny;
}

struct Decoded {
  explicit Decoded(double value) : bits(std::bit_cast<uint64_t>(value)) {}
  uint64_t bits;
  int biased() const { return static_cast<int>(bits >> 52 & 2047); }
  bool negative() const { return bits >> 63 != 0; }
  bool finite() const { return biased() != 2047; }
  bool nan() const { return !finite() && mantissa() != hidden_bit; }
  uint64_t mantissa() const { return (bits & (hidden_bit - 1)) | (biased() != 0 ? hidden_bit : 0); }
  int exponent() const { return std::max(biased(), 1) - 1075; }
};

// Mantissas summed by sign and exponent. Clearing and emptying the bins pays only for long vectors.
class Bins {
 public:
  static constexpr size_t worthwhile_length = 8192;

  void add(const double* x, size_t size, Digits& digits, const double* next) {
    for (size_t line = 0; line < size; line += 8) {
      __builtin_prefetch(next + line);
#pragma GCC unroll 8
      for (size_t i = line; i < line + 8; ++i) {
        const Decoded term(x[i]);
        uint64_t& bin = bins_[term.bits >> 52];
        if (__builtin_add_overflow(bin, term.mantissa(), &bin)) [[unlikely]]
          add_like(term, 1, 64, digits);
      }
    }
  }

  void add_to(Digits& digits) const {
    for (uint64_t i = 0; i < std::size(bins_); ++i) {
      if (bins_[i] == 0) continue;
      const Decoded kind(std::bit_cast<double>(i << 52));
      add_like(kind, static_cast<uint32_t>(bins_[i]), 0, digits);
      add_like(kind, static_cast<uint32_t>(bins_[i] >> 32), 32, digits);
    }
  }

 private:
  [[gnu::noinline]] static void add_like(Decoded kind, int64_t amount, int shift, Digits& digits) {
    digits.add(kind.negative() ? -amount : amount, kind.exponent() + shift);
  }

  uint64_t bins_[4096] = {};
};

// The exact total of one stretch of a chunk.
class ExactTotal {
 public:
  // So few terms cannot overflow a digit.
  static constexpr Index longest = Index{1} << 28;

  ExactTotal(size_t limbs, int lowest) : digits_(limbs, lowest) {}

  void add(const Operands& operands) {
    const bool nearest = operands.size >= exact_grain && rounds_to_nearest();
    const size_t whole = nearest ? operands.size / exact_grain * exact_grain : 0;
    for (size_t at = 0; at < whole; at += exact_block) {
      const size_t size = std::min(exact_block, whole - at);
      const size_t next = std::min(at + 2 * exact_block, whole - size);
      if (operands.y == nullptr) {
        add_block(operands.x + at, size, operands.x + next, whole - at);
        continue;
      }
      alignas(64) double rounded[exact_block];
      alignas(64) double errors[exact_block];
      if (split_products(operands.x + at, operands.y + at, size, rounded, errors)) {
        add_block(rounded, size, operands.x + next, whole - at);
        add_block(errors, size, operands.y + next, whole - at);
      } else {
        add_singly(operands, at, at + size);
      }
    }
    add_singly(operands, whole, operands.size);
  }

  void add_to(Limbs limbs, Index& not_finite) {
    if (bins_) bins_->add_to(digits_);
    digits_.add_to(limbs);
    not_finite |= not_finite_;
  }

 private:
  void add_block(const double* x, size_t size, const double* next, size_t remaining) {
    const Sliced outcome = add_in_slices(x, size, digits_, next);
    if (outcome == Sliced::done) return;
    if (outcome == Sliced::not_finite || (!bins_ && remaining < Bins::worthwhile_length))
      return add_singly({size, x}, 0, size);
    if (!bins_) bins_ = std::make_unique<Bins>();
    bins_->add(x, size, digits_, next);
  }

  void add_singly(const Operands& operands, size_t begin, size_t end) {
    if (operands.y == nullptr) {
      for (size_t i = begin; i < end; ++i) add_term(Decoded(operands.x[i]));
    } else {
      for (size_t i = begin; i < end; ++i) add_product(Decoded(operands.x[i]), Decoded(operands.y[i]));
    }
  }

  static int64_t with_sign(uint64_t magnitude, bool negative) {
    return static_cast<int64_t>((magnitude ^ -uint64_t{negative}) + negative);
  }

  void note(bool nan, bool negative) {
    not_finite_ |= nan ? nan_seen : negative ? minus_infinity_seen : plus_infinity_seen;
  }

  void add_term(Decoded x) {
    if (!x.finite()) return note(x.nan(), x.negative());
    digits_.add(with_sign(x.mantissa(), x.negative()), x.exponent());
  }

  [[gnu::always_inline]] void add_product(Decoded x, Decoded y) {
    const bool negative = x.negative() != y.negative();
    const auto product = static_cast<unsigned __int128>(x.mantissa()) * y.mantissa();
    if (!x.finite() || !y.finite()) return note(x.nan() || y.nan() || product == 0, negative);
    digits_.add(with_sign(static_cast<uint64_t>(product) % hidden_bit, negative),
                x.exponent() + y.exponent());
    digits_.add(with_sign(static_cast<uint64_t>(product >> 52), negative), x.exponent() + y.exponent() + 52);
  }

  Digits digits_;
  std::unique_ptr<Bins> bins_;
  Index not_finite_ = 0;
};

template <class State, int Inputs>
struct Exact;

template <size_t Count, int Lowest, int Inputs>
struct Exact<detail::ExactState<Count, Lowest>, Inputs> : Builtin<Inputs> {
  static_assert(Count <= Digits::most_limbs);
  using State = detail::ExactState<Count, Lowest>;
  static constexpr const char* name = Inputs == 1 ? "exact_sum" : "exact_dot";

  static State identity() { return {}; }

  static void round(State& state) {
    state.rounded = state.not_finite == 0
                        ? std::bit_cast<double>(reduce::round_limbs<double>(state.limbs, Lowest))
                    : state.not_finite == plus_infinity_seen  ? INFINITY
                    : state.not_finite == minus_infinity_seen ? -INFINITY
                                                              : NAN;
  }

  static void merge(const State& in, State& inout) {
    reduce::add_limbs(in.limbs, inout.limbs);
    inout.not_finite |= in.not_finite;
    round(inout);
  }

  static void apply_chunk(State& state, const Chunk& chunk) {
    for (Index begin = 0; begin < chunk.size; begin += ExactTotal::longest) {
      RTOp_SubVector stretch[Inputs];
      for (int i = 0; i < Inputs; ++i) {
        stretch[i] = chunk.inputs[i];
        stretch[i].values += begin * stretch[i].values_stride;
      }
      ExactTotal total(Count, Lowest);
      for_each_block<Exact>({0, std::min(ExactTotal::longest, chunk.size - begin), stretch}, any_length,
                            [&](const Operands& block, Index) { total.add(block); });
      total.add_to(state.limbs, state.not_finite);
    }
    round(state);
  }
};

}  // namespace

Tables exact_operators() {
  return tables_of<Exact<detail::ExactSumState, 1>, Exact<detail::ExactDotState, 2>>();
}

}  // namespace colltool::rtop
