#include "reduce/exact_kernels.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace colltool::reduce {
namespace {

template <typename Real>
const ExactKernels& exact_kernels() {
  const Element element = sizeof(Real) == 4   ? Element::float32
                          : sizeof(Real) == 8 ? Element::float64
                                              : Element::long_double;
  return *exact_kernels_for(find_kernel(Operation::sum, element));
}

template <typename Real>
std::byte* bytes_at(Real& first) {
  return reinterpret_cast<std::byte*>(&first);
}

// By each way: one element, a long vector of it, and accumulators.
template <typename Real>
std::vector<Real> exact_sums_of(std::vector<Real> terms) {
  constexpr size_t length = 131;
  const ExactKernels& kernels = exact_kernels<Real>();
  const int count = static_cast<int>(terms.size());
  std::vector<Real> sums(2 + length), vectors;
  kernels.sum(bytes_at(sums[0]), bytes_at(terms[0]), count, sizeof(Real));
  for (const Real term : terms) vectors.insert(vectors.end(), length, term);
  kernels.sum(bytes_at(sums[2]), bytes_at(vectors[0]), count, length * sizeof(Real));

  const size_t wide = kernels.accumulator_bytes;
  std::vector<std::byte> accumulators(1 + count * wide);
  std::byte* first = &accumulators[1];
  kernels.widen(first, bytes_at(terms[0]), count);
  for (int at = 1; at < count; ++at)
    kernels.add_accumulators.apply(&kernels.add_accumulators, first, first, first + at * wide, wide);
  kernels.round(bytes_at(sums[1]), first, 1);
  return sums;
}

template <typename Real>
bool sums_to(const std::vector<Real>& terms, Real expected) {
  return std::ranges::all_of(exact_sums_of(terms), [&](Real sum) {
    return std::isnan(expected) ? std::isnan(sum)
                                : sum == expected && std::signbit(sum) == std::signbit(expected);
  });
}

}  // namespace

TEST_CASE_TEMPLATE("exact sums round once, at the edges too", Real, float, double, long double) {
  using Limits = std::numeric_limits<Real>;
  const Real ulp = Limits::epsilon(), tiny = Limits::denorm_min(), most = Limits::max(),
             infinity = Limits::infinity();
  CHECK(sums_to<Real>({1, ulp / 2}, 1));
  CHECK(sums_to<Real>({1 + ulp, ulp / 2}, 1 + 2 * ulp));
  CHECK(sums_to<Real>({1, ulp / 2, tiny}, 1 + ulp));
  CHECK(sums_to<Real>({-1 - ulp, -ulp / 2, tiny}, -1 - ulp));
  CHECK(sums_to<Real>({2 - ulp, ulp / 2}, 2));
  CHECK(sums_to<Real>({most, most, tiny, -most, -most}, tiny));
  CHECK(sums_to<Real>({Limits::min(), -tiny}, Limits::min() - tiny));
  CHECK(sums_to<Real>({Limits::min() - tiny, tiny}, Limits::min()));
  CHECK(sums_to<Real>({most, most, -most}, most));
  CHECK(sums_to<Real>({-most, -most}, -infinity));
  CHECK(sums_to<Real>({-infinity, most, most}, -infinity));
  CHECK(sums_to<Real>({infinity, 1, -infinity}, Limits::quiet_NaN()));
  CHECK(sums_to<Real>({1, Limits::quiet_NaN()}, Limits::quiet_NaN()));
  CHECK(sums_to<Real>({-0.0, -0.0}, -0.0));
  CHECK(sums_to<Real>({-0.0, 0.0}, 0.0));
  CHECK(sums_to<Real>({-3, 3}, 0.0));
  CHECK(sums_to<Real>({-3}, -3));
}

// The processor rounds the sum of two correctly, and all other terms cancel.
TEST_CASE_TEMPLATE("exact sums depend on no order and no rounding mode", Real, float, double, long double) {
  std::mt19937_64 random(7);
  for (int trial = 0; trial < 600; ++trial) {
    const int spread = trial % 3 == 0 ? 4 : trial % 3 == 1 ? 70 : std::numeric_limits<Real>::max_exponent - 2;
    const auto draw = [&] {
      return std::ldexp(std::uniform_real_distribution<Real>(-1, 1)(random),
                        std::uniform_int_distribution(-spread, spread)(random));
    };
    std::vector<Real> terms = {draw(), draw()};
    const volatile Real expected = terms[0] + terms[1];
    for (int pairs = trial % 7; pairs > 0; --pairs) {
      const Real term = draw();
      terms.insert(terms.end(), {term, -term});
    }
    std::ranges::shuffle(terms, random);
    std::fesetround(trial % 2 == 0 ? FE_UPWARD : FE_TONEAREST);
    std::feclearexcept(FE_ALL_EXCEPT);
    const bool is_right = sums_to<Real>(terms, expected);
    const int raised = std::fetestexcept(FE_INEXACT | FE_OVERFLOW | FE_INVALID);
    std::fesetround(FE_TONEAREST);
    CAPTURE(trial);
    REQUIRE(is_right);
    REQUIRE(raised == 0);
  }
}

}  // namespace colltool::reduce
