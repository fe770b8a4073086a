// Elements that are not doubles.
#include <cfloat>
#include <numeric>

#include "support.hpp"

namespace colltool::rtop::testing {
namespace {

using namespace std::complex_literals;
using Complex = std::complex<double>;
using ComplexFloat = std::complex<float>;

// Programs pass the steps for doubles by name.
static_assert(std::is_same_v<decltype(true ? norm_1 : norm_2), decltype(norm_inf)&>);

template <class Vector>
concept HasOrder = requires(Vector x) { typed::max(x); };
static_assert(HasOrder<std::vector<float>> && !HasOrder<std::vector<Complex>> && !HasOrder<std::vector<int>>);

template <class... Steps>
auto here(const Steps&... steps) {
  return typed::run(MPI_COMM_NULL, steps...);  // `typed` has the rest of the interface too
}

TEST_CASE("floats are reduced in double precision, across blocks and strides") {
  std::vector<float> x(9001);
  std::iota(x.begin(), x.end(), -3000);
  const InputOf<float> backwards(&x.back(), 3001, 10, -3);
  const auto [total, squares, top, first, zeros] =
      here(typed::sum(x), typed::dot(x, x), typed::min_index_above(-1, backwards),
           typed::get_element(12, backwards), typed::count_nonzeros(x));
  CHECK(total == 9001 * 1500.0);
  CHECK(squares == (3000.0 * 3001 * 6001 + 6000.0 * 6001 * 12001) / 6);
  CHECK((top.value == 0 && top.index == 2011));
  CHECK(first.value == 5997);
  CHECK(zeros == 9000);
  const std::vector<float> huge{FLT_MAX, 1, FLT_MAX, -FLT_MAX, -FLT_MAX};
  CHECK(here(typed::exact_sum(huge), typed::norm_2(huge), typed::min(huge)) ==
        std::tuple{1., 2. * FLT_MAX, -1. * FLT_MAX});
}

TEST_CASE("a float target is rounded once, and its gaps stay") {
  std::vector<float> z(10001, 1);
  const TargetOf<float> odd(&z[1], 5000, 0, 2);
  const std::vector<float> x(5000, 3);
  CHECK(
      here(typed::axpy(0.1, x, odd), typed::set_element(1e300, 5000, odd), typed::find_nan_inf(odd)).index ==
      5000);
  CHECK(std::count(z.begin(), z.end(), float(1 + 0.1 * 3)) == 4999);
  CHECK(std::count(z.begin(), z.end(), 1) == 5001);
  here(typed::linear_combination(0, {{2, x}, {-0.5, x}}, odd), typed::clamp(2, 4, z));
  CHECK(here(typed::sum(z)) == 5000 * 4 + 5001 * 2);
}

TEST_CASE_TEMPLATE("complex reductions", T, Complex, ComplexFloat) {
  using Real = typename T::value_type;
  std::vector<T> x(5000, T(3, 4));
  std::vector<T> y(2 * x.size(), T(NAN, NAN));
  const TargetOf<T> even(y.data(), 5000, 0, 2);
  for (size_t k = 0; k < x.size(); ++k) y[2 * k] = T(1, Real(k));
  const double ks = 4999 * 2500.0;
  const Complex product = Complex(3, -4) * Complex(5000, ks);
  CHECK(here(typed::sum(even), typed::exact_sum(even), typed::dot(x, even), typed::exact_dot(even, x)) ==
        std::tuple{Complex(5000, ks), Complex(5000, ks), product, conj(product)});
  x[2999] = x[4000] = T(-5, 12);
  x[7] = 0;
  const auto [one, two, most, weighted, nonzeros, largest, eighth] =
      here(typed::norm_1(x), typed::norm_2(x), typed::norm_inf(x),
           typed::weighted_norm_2(std::vector<Real>(5000, 4), x), typed::count_nonzeros(x),
           typed::max_abs_index(x), typed::get_element(8, even));
  CHECK(std::tuple{one, most, nonzeros} == std::tuple{4997 * 5 + 26., 13., Index{4999}});
  CHECK(std::abs(two / std::sqrt(4997 * 25 + 338) - 1) < 1e-14);
  CHECK(std::abs(weighted / two - 2) < 1e-14);
  CHECK((largest.value == -5. + 12i && largest.index == 3000));
  CHECK((eighth.value == 1. + 7i && eighth.index == 8));

  x[4500] = T(INFINITY, NAN);
  x[4400] = T(1, -INFINITY);
  const auto [norm, worst, first, bad] =
      here(typed::norm_inf(x), typed::max_abs_index(x), typed::find_nan_inf(x), typed::count_nan_inf(x));
  CHECK(std::isnan(norm));
  CHECK(std::tuple{worst.index, first.index, bad} == std::tuple{4501, 4401, 2});
  CHECK(here(typed::max_abs_index(std::vector<T>())).index == 0);
}

TEST_CASE("complex sums are exact, and moduli neither overflow nor underflow") {
  const std::vector<Complex> x{1e200 + 1e200i, 1. + 2i, 1e200 - 1e200i};
  CHECK(here(typed::exact_dot(x, std::vector<Complex>{1e200i, 1i, -1e200})) == 2. + 1i);
  for (const double unit : {0x1p600, 0x1p-600}) {
    const std::vector<Complex> z{{3 * unit, 4 * unit}};
    CHECK(here(typed::norm_1(z), typed::norm_2(z)) == std::tuple{5 * unit, 5 * unit});
  }
}

TEST_CASE_TEMPLATE("complex transformations", T, Complex, ComplexFloat) {
  using Elements = std::vector<T>;
  Elements x(3000), y(3000), z(3000, T(NAN, NAN));
  const auto ends = [](const Elements& all) { return std::pair<Complex, Complex>(all.front(), all.back()); };
  here(typed::assign_scalar(1i, x), typed::set_element(2, 3000, x), typed::assign(x, y),
       typed::add_scalar(1. + 1i, y), typed::linear_combination(0, {{1i, x}, {2, y}}, z));
  CHECK(ends(z) == std::pair{1. + 4i, 6. + 4i});
  here(typed::scale(1i, z), typed::axpy(-1i, x, z), typed::linear_combination(-1, {{1, z}, {1, z}}, z));
  CHECK(ends(z) == std::pair{-3. + 1i, -4. + 4i});
  here(typed::multiply(y, z, y), typed::divide(z, x, z), typed::reciprocal(x, x));
  CHECK(ends(y) == std::pair{-5. - 5i, -16. + 8i});
  CHECK(ends(z) == std::pair{1. + 3i, -2. + 2i});
  CHECK(ends(x) == std::pair{-1i, 0.5 + 0i});
  std::vector<typename T::value_type> moduli(3000);
  CHECK(here(typed::abs(x, moduli), typed::sum(moduli)) == 2999.5);
}

// Elements of three types in one operator.
struct Split {
  static constexpr const char* name = "test_split";
  ComplexFloat turn;
  static Complex identity() { return 0; }
  void accumulate(Complex& total, Index, const ComplexFloat& x, float& real, double& imaginary) const {
    real = (turn * x).real();
    imaginary = (turn * x).imag();
    total += x;
  }
  static void merge(const Complex& in, Complex& inout) { inout += in; }
};

struct LastFloat {
  static constexpr const char* name = "test_last_float";
  static constexpr int inputs = 1, targets = 0;
  static float identity() { return 0; }
  static void apply_chunk(float& last, const ChunkOf<float>& chunk) {
    if (chunk.size > 0) last = chunk.inputs->values[(chunk.size - 1) * chunk.inputs->values_stride];
  }
  static void merge(const float& in, float& inout) { inout += in; }
};

TEST_CASE("a user's operator takes any elements, in a fused pass") {
  std::vector<ComplexFloat> x(5000);
  for (size_t k = 0; k < x.size(); ++k) x[k] = {float(k), 1};
  std::vector<float> real(5000);
  Values imaginary(5000);
  CHECK(here(step(Split{{0, 2}}, x, real, imaginary), sum(imaginary), step(LastFloat{}, real)) ==
        std::tuple{Complex(4999 * 2500.0, 5000), 4999 * 5000.0, -2.0F});
}

TEST_CASE("one element of floats is reached without touching the others") {
  constexpr Index claimed = Index{1} << 40;  // nearly all of which are not there
  std::array<float, 3> x = {1, 2, 3};
  std::array<ComplexFloat, 3> z = {};
  for (const Index index : {Index{10}, Index{12}, claimed + 11}) {
    here(typed::set_element(7, index, TargetOf<float>(x.data(), claimed, 10, 2)));
    here(typed::set_element(7i, index, TargetOf<ComplexFloat>(z.data(), claimed, 10, 1)));
  }
  CHECK(x == std::array<float, 3>{1, 2, 7});
  CHECK(z == std::array<ComplexFloat, 3>{0, 7if, 0});
  CHECK(here(typed::get_element(12, InputOf<float>(x.data(), claimed, 10, 1))).value == 2);
  CHECK(here(typed::get_element(12, InputOf<ComplexFloat>(z.data(), claimed, 10, 1))).value == 7i);
  CHECK(here(typed::get_element(10, InputOf<float>(x.data(), claimed, 10, 1))).index == 0);
}

TEST_CASE("overlap is judged by the bytes of each type") {
  std::vector<ComplexFloat> memory(64);
  ComplexFloat* const middle = &memory[32];
  for (const ptrdiff_t target_stride : {-2, -1, 1, 2, 3, 4}) {
    for (ptrdiff_t stride = -2; stride <= 2; ++stride) {
      for (ptrdiff_t shift = -12; shift <= 12; ++shift) {
        bool elsewhere = false;
        for (Index i = 0; i < 3; ++i) {
          for (Index k = 0; k < 3; ++k) elsewhere |= i != k && (shift + i * target_stride) >> 1 == k * stride;
        }
        auto moduli = typed::abs(InputOf<ComplexFloat>(middle, 3, 0, stride),
                                 {reinterpret_cast<float*>(middle) + shift, 3, 0, target_stride});
        const colltool_rtop_step one = moduli.prepare();
        INFO("strides ", target_stride, " and ", stride, ", shift ", shift);
        CHECK(colltool_rtop_apply(1, &one, MPI_COMM_NULL) == (elsewhere ? RTOp_ERR_INCOMPATIBLE_VECS : 0));
      }
    }
  }
}

// A failure here means that existing programs would break.
TEST_CASE("the typed steps and the library agree on the sizes of parameters and states") {
  const auto check_sizes = []<class State, class Parameters, size_t I, size_t T>(
                               detail::Step<State, Parameters, I, T> typed_step, size_t parameter_bytes,
                               size_t state_bytes) {
    const RTOp_RTOp op = *typed_step.prepare().op;
    Counts parameters, state;
    REQUIRE((ObjectType::parameters_of(op).count(parameters) == 0 &&
             ObjectType::reduction_of(op).count(state) == 0));
    CHECK(std::pair{parameters.bytes(), state.bytes()} == std::pair{parameter_bytes, state_bytes});
    CHECK((std::is_empty_v<State> ? 0 : sizeof(State)) == state_bytes);
  };
  std::vector<ComplexFloat> x(1);
  check_sizes(typed::dot(x, x), 0, 16);
  check_sizes(typed::exact_sum(x), 0, 2 * 8 * 36);
  check_sizes(typed::exact_dot(x, x), 0, 2 * 8 * 69);
  check_sizes(typed::get_element(1, x), 8, 24);
  check_sizes(typed::scale(1, x), 16, 0);
  check_sizes(typed::set_element(1, 1, x), 24, 0);
  check_sizes(typed::linear_combination(1, {{1, x}}, x), 32, 0);
  const RTOp_RTOp_vtbl_t* table = nullptr;
  CHECK(colltool_rtop_lookup_typed("max", 'z', &table) == RTOp_SERVER_UNKNOWN_OP);
}

}  // namespace
}  // namespace colltool::rtop::testing
