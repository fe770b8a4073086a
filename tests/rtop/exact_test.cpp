#include <boost/multiprecision/cpp_int.hpp>
#include <cfenv>
#include <cfloat>

#include "support.hpp"

namespace colltool::rtop::testing {
namespace {

using Big =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

// x times y, in units of 2^-2252.
Big scaled_product(double x, double y) {
  int x_exponent = 0;
  int y_exponent = 0;
  const Big product = Big(int64_t(std::ldexp(std::frexp(x, &x_exponent), 53))) *
                      int64_t(std::ldexp(std::frexp(y, &y_exponent), 53));
  return product * (Big(1) << (x_exponent + y_exponent + 2146));
}

// Checks the definition of rounding instead of rounding: no neighbour is nearer, and a tie is even.
bool is_nearest(double result, const Big& exact) {
  const auto distance = [&](double candidate) {
    return abs(exact - (std::isinf(candidate) ? scaled_product(std::copysign(0x1p1023, candidate), 2)
                                              : scaled_product(candidate, 1)));
  };
  if (std::isnan(result)) return false;
  for (const double direction : {-INFINITY, INFINITY}) {
    const double neighbour = std::nextafter(result, direction);
    if (neighbour == result) continue;
    if (distance(neighbour) < distance(result)) return false;
    if (distance(neighbour) == distance(result) && std::bit_cast<uint64_t>(result) % 2 != 0) return false;
  }
  return true;
}

double exactly(const std::vector<Values>& inputs, std::mt19937_64& random) {
  const Named named(inputs.size() == 1 ? "exact_sum" : "exact_dot");
  apply_partitioned(named.op, named.object, inputs, nullptr, random);
  return named.result().value;
}

// Checks the whole state too, since rounding would hide an error in the low bits.
template <size_t Count, int Lowest>
void check_state(const char* name, const std::vector<Values>& inputs, const Big& exact) {
  const Named named(name);
  const std::vector<Input> views(inputs.begin(), inputs.end());
  REQUIRE(RTOp_apply_op(&named.op, views.size(), views.data(), 0, nullptr, named.object) == 0);
  const auto& state = *static_cast<const detail::ExactState<Count, Lowest>*>(named.object);
  Big held = state.limbs[Count - 1];
  for (size_t i = Count - 1; i-- > 0;) held = held * (Big(1) << 64) + uint64_t(state.limbs[i]);
  CHECK(bool(held * (Big(1) << (2252 + Lowest)) == exact));
}

void check_against_big_numbers(const std::vector<Values>& inputs, std::mt19937_64& random) {
  Big exact = 0;
  for (size_t k = 0; k < inputs[0].size(); ++k)
    exact += scaled_product(inputs[0][k], inputs.size() == 2 ? inputs[1][k] : 1);
  const double first = exactly(inputs, random);
  CHECK_MESSAGE(is_nearest(first, exact), first);
  on_each_instruction_set([&] {
    CHECK(identical(exactly(inputs, random), first));
    inputs.size() == 1 ? check_state<34, -1074>("exact_sum", inputs, exact)
                       : check_state<67, -2148>("exact_dot", inputs, exact);
  });
}

// Random mantissas and signs with biased exponents from `low` to `high`, and some zeros.
Values spread(size_t size, uint64_t low, uint64_t high, std::mt19937_64& random) {
  Values values(size);
  for (double& value : values) {
    const uint64_t bits = (random() & 0x800fffffffffffff) | (low + random() % (high - low + 1)) << 52;
    value = random() % 16 == 0 ? 0 : std::bit_cast<double>(bits);
  }
  return values;
}

TEST_CASE("exact sums and dot products equal big-number arithmetic") {
  std::mt19937_64 random(4);
  const std::pair<int, int> ranges[] = {{1023, 1023}, {1000, 1050}, {1000, 1051}, {950, 1105}, {850, 1200},
                                        {0, 2046},    {0, 0},       {0, 60},      {155, 200},  {160, 165},
                                        {2000, 2046}, {2040, 2043}, {440, 600},   {1500, 1540}};
  for (const auto& range : ranges) {
    for (const size_t size : {1, 2, 17, 300, 1300}) {
      INFO("exponents ", range.first, " to ", range.second, ", size ", size);
      Values x = spread(size, range.first, range.second, random);
      Values y = spread(size, range.first, range.second, random);
      check_against_big_numbers({x}, random);
      check_against_big_numbers({x, y}, random);
      if (size > 300) continue;
      // All terms but the first cancel.
      for (size_t k = size - 1; k > 0; --k) {
        x.push_back(-x[k]);
        y.push_back(y[k]);
      }
      check_against_big_numbers({x}, random);
      check_against_big_numbers({x, y}, random);
      CHECK(exactly({x}, random) == x[0]);
      CHECK(exactly({x, y}, random) == x[0] * y[0]);
    }
  }
}

TEST_CASE("long vectors fill the slices and the bins to the brim") {
  std::mt19937_64 random(5);
  for (const double full : {std::nextafter(2.0, 0.0), -DBL_MAX, 0x1.fffffffffffffp-1023}) {
    Values x(10000, full);
    check_against_big_numbers({x}, random);
    for (size_t k = 0; k < x.size(); k += 500) x[k] = 1e-250;
    check_against_big_numbers({x}, random);
  }
  check_against_big_numbers({spread(10000, 0, 2046, random)}, random);
  check_against_big_numbers({spread(10000, 700, 1400, random), spread(10000, 700, 1400, random)}, random);
}

TEST_CASE("exact results at the edges") {
  std::mt19937_64 random(6);
  const auto gives = [&](std::vector<Values> inputs, double expected) {
    CHECK_MESSAGE(identical(exactly(inputs, random), expected), expected);
    for (Values& input : inputs) input.resize(200);  // through the vector code too
    on_each_instruction_set([&] { CHECK_MESSAGE(identical(exactly(inputs, random), expected), expected); });
  };
  gives({Values{}}, 0);
  gives({{-0.0, -0.0}}, 0);
  gives({{1e308, 1, -1e308}}, 1);
  gives({{1, 0x1p-53}}, 1);
  gives({{1, 0x1p-53, DBL_TRUE_MIN}}, 1 + 0x1p-52);
  gives({{-1 - 0x1p-52, -0x1p-53}}, -1 - 0x1p-51);
  gives({{DBL_MAX, DBL_MAX, -DBL_MAX}}, DBL_MAX);
  gives({{DBL_MAX, 0x1p970}}, INFINITY);
  gives({{DBL_MAX, 0x1p970, -DBL_TRUE_MIN}}, DBL_MAX);
  gives({{DBL_MIN, -DBL_TRUE_MIN}}, std::nextafter(DBL_MIN, 0));
  gives({{DBL_MAX, DBL_MAX, -INFINITY}}, -INFINITY);
  gives({{INFINITY, 1, INFINITY}}, INFINITY);
  gives({{INFINITY, 1, -INFINITY}}, NAN);
  gives({{1, NAN}}, NAN);
  gives({{1e300, 3, 1e300}, {1e300, 2, -1e300}}, 6);
  gives({{DBL_MAX}, {-DBL_MAX}}, -INFINITY);
  gives({{DBL_TRUE_MIN}, {0.5}}, 0);
  gives({{DBL_TRUE_MIN, DBL_TRUE_MIN}, {0.5, DBL_TRUE_MIN}}, DBL_TRUE_MIN);
  gives({{INFINITY, 1}, {-DBL_TRUE_MIN, 1}}, -INFINITY);
  gives({{INFINITY, 1}, {0, 1}}, NAN);
}

TEST_CASE("the rounding mode and flushing to zero change no exact result") {
  std::mt19937_64 random(7);
  for (const int low : {0, 100, 170, 950}) {
    const Values x = spread(500, low, low + 100, random);
    const Values y = spread(500, 1000, 1200, random);
    const auto both = [&] { return run(MPI_COMM_NULL, exact_sum(x), exact_dot(x, y)); };
    const auto expected = both();
    std::fenv_t usual;
    std::fegetenv(&usual);
    for (const int mode : {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST}) {
      std::fesetround(mode);
#ifdef __x86_64__
      __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);  // as programs built with -ffast-math do
#endif
      const auto got = both();
      std::fesetenv(&usual);
      CHECK(got == expected);
    }
  }
}

#ifdef __x86_64__
TEST_CASE("a rounding mode that is set in the vector unit alone changes no exact result") {
  Values x(64, 0x1.0000000000001p-40);
  x[0] = 0x1p20;
  x[1] = -0x1p20;
  const double expected = run(MPI_COMM_NULL, exact_sum(x));
  const unsigned usual = __builtin_ia32_stmxcsr();
  for (const unsigned mode : {0x2000, 0x4000, 0x6000}) {
    __builtin_ia32_ldmxcsr(usual | mode);
    const double got = run(MPI_COMM_NULL, exact_sum(x));
    __builtin_ia32_ldmxcsr(usual);
    CHECK(got == expected);
  }
}
#endif

}  // namespace
}  // namespace colltool::rtop::testing
