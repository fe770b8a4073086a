#include "reduce/kernels.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

namespace colltool::reduce {
namespace {

using enum Operation;
using enum Element;
using Bytes = std::vector<unsigned char>;

template <class T>
T reduced(Operation operation, Element element, T left, T right) {
  const colltool_reducer* kernel = find_kernel(operation, element);
  REQUIRE(kernel != nullptr);
  REQUIRE(element_bytes(element) == sizeof(T));
  T result{};
  kernel->apply(kernel, &result, &left, &right, sizeof(T));
  return result;
}

template <class First, class Second>
struct [[gnu::packed]] Pair {
  First first;
  Second second;
  bool operator==(const Pair& other) const { return first == other.first && second == other.second; }
};

template <class Value, class Index>
void check_pairs(Element element) {
  using P = Pair<Value, Index>;
  CHECK(reduced<P>(min_loc, element, {-3, 9}, {2, 1}) == P{-3, 9});
  CHECK(reduced<P>(max_loc, element, {-3, 9}, {2, 1}) == P{2, 1});
  for (const Operation operation : {min_loc, max_loc}) {
    CHECK(reduced<P>(operation, element, {2, 9}, {2, 4}) == P{2, 4});
    CHECK(reduced<P>(operation, element, {2, 4}, {2, 9}) == P{2, 4});
  }
}

// Random bits, with many zeros of both signs, infinities and, if wanted, NaNs.
Bytes sample(Element element, size_t count, uint64_t seed, bool with_nan) {
  const size_t width = element_bytes(element);
  Bytes bytes(count * width);
  const auto next = [&] { return (seed = seed * 6364136223846793005U + 1442695040888963407U) >> 33; };
  for (unsigned char& one : bytes) one = next();
  for (size_t at = 0; at < bytes.size(); at += width) {
    const double choices[] = {0.0, -0.0, 1.0 / double(next()), -double(next()), INFINITY, NAN, -NAN};
    const double wide = choices[next() % (with_nan ? 7 : 4)];
    const auto narrow = static_cast<float>(wide);
    if (element == float64) {
      std::memcpy(&bytes[at], &wide, width);
    } else if (element == float32) {
      std::memcpy(&bytes[at], &narrow, width);
    } else if (next() % 3 == 0) {
      std::memset(&bytes[at], 0, width - next() % 2);
    }
  }
  return bytes;
}

void check_against_single_elements(Operation operation, Element element, InstructionSet set) {
  const colltool_reducer* kernel = find_kernel(operation, element, set);
  const colltool_reducer* plain = find_kernel(operation, element, InstructionSet::baseline);
  if (plain == nullptr) return;
  const size_t width = element_bytes(element);
  for (const size_t count : {1, 3, 4, 7, 16, 31, 33, 64, 95, 211}) {
    const Bytes left = sample(element, count, count, operation == min || operation == max);
    const Bytes right = sample(element, count, ~count, operation == min || operation == max);
    Bytes expected(left.size());
    for (size_t at = 0; at < left.size(); at += width) {
      plain->apply(plain, &expected[at], &right[at], &left[at], width);  // the order must not matter
    }
    // All three operands lie misaligned in one block, so that a stray store shows.
    for (const size_t target : {0, 1, 2}) {
      const size_t step = left.size() + 3;
      Bytes block(3 * step + 1, 0xa5);
      std::memcpy(&block[1], left.data(), left.size());
      std::memcpy(&block[1 + step], right.data(), left.size());
      Bytes wanted = block;
      std::memcpy(&wanted[1 + target * step], expected.data(), left.size());
      kernel->apply(kernel, &block[1 + target * step], &block[1], &block[1 + step], left.size());
      CHECK_MESSAGE(block == wanted, int(operation), " on ", count, " of ", int(element), ", set ", int(set));
    }
  }
}

TEST_CASE("Fortran's logicals keep their compiler's value for true") {
  for (const int32_t yes : {1, -1}) {
    using Four = std::array<int32_t, 4>;
    const auto combined = [&](Operation operation) {
      Four left{0, 0, yes, yes}, right{0, yes, 0, yes};
      const colltool_reducer* kernel = find_kernel(operation, logical32);
      kernel->apply(kernel, right.data(), left.data(), right.data(), sizeof left);
      return right;
    };
    CHECK(combined(logical_and) == Four{0, 0, 0, yes});
    CHECK(combined(logical_or) == Four{0, yes, yes, yes});
    CHECK(combined(logical_xor) == Four{0, yes, yes, 0});
  }
}

TEST_CASE("kernels exist exactly where MPI defines the operation") {
  for (int e = 0; e < element_count; ++e) {
    const Element element{e};
    for (int o = 0; o < operation_count; ++o) {
      const Operation operation{o};
      const bool defined = element <= uint64                ? operation <= bit_xor
                           : element <= long_double         ? operation <= max
                           : element <= complex_long_double ? operation <= product
                           : element == boolean || element == logical32
                               ? logical_and <= operation && operation <= logical_xor
                           : element == byte ? bit_and <= operation && operation <= bit_xor
                                             : operation >= min_loc;
      CHECK((find_kernel(operation, element) != nullptr) == defined);
    }
  }
}

TEST_CASE("a kernel tells its own operation and element, and no other reducer has a name") {
  int named = 0;
  for (int e = 0; e < element_count; ++e) {
    for (int o = 0; o < operation_count; ++o) {
      const colltool_reducer* kernel = find_kernel(Operation{o}, Element{e});
      const std::optional<KernelName> name = identify(kernel);
      REQUIRE(name.has_value() == (kernel != nullptr));
      if (!name) continue;
      CHECK(name->operation == Operation{o});
      CHECK(name->element == Element{e});
      const colltool_reducer copy = *kernel;
      CHECK_FALSE(identify(&copy));
      ++named;
    }
  }
  CHECK(named == 123);
}

TEST_CASE("integers wrap, keep their sign in comparisons, and count as true unless zero") {
  CHECK(reduced<int32_t>(sum, int32, INT32_MAX, 1) == INT32_MIN);
  CHECK(reduced<int64_t>(product, int64, INT64_MAX, -2) == 2);
  CHECK(reduced<uint16_t>(product, uint16, 65535, 65535) == 1);
  CHECK(reduced<int8_t>(min, int8, -1, 1) == -1);
  CHECK(reduced<uint8_t>(min, uint8, 255, 1) == 1);
  CHECK(reduced<uint64_t>(max, uint64, UINT64_MAX, 1) == UINT64_MAX);
  CHECK(reduced<int16_t>(logical_and, int16, 256, 2) == 1);
  CHECK(reduced<int16_t>(logical_and, int16, 256, 0) == 0);
  CHECK(reduced<int32_t>(logical_or, int32, 0, -8) == 1);
  CHECK(reduced<int32_t>(logical_xor, int32, 4, 2) == 0);
  CHECK(reduced(logical_xor, boolean, true, false));
  CHECK(reduced<uint8_t>(bit_and, byte, 12, 10) == 8);
  CHECK(reduced<uint32_t>(bit_or, uint32, 12, 10) == 14);
  CHECK(reduced<int64_t>(bit_xor, int64, 12, 10) == 6);
}

TEST_CASE("a NaN wins a minimum or maximum, and -0 is below +0") {
  CHECK(reduced(min, float32, 2.F, -3.F) == -3);
  CHECK(reduced(max, long_double, 2.L, -3.L) == 2);
  CHECK(std::isnan(reduced<double>(min, float64, 1, NAN)));
  CHECK(std::isnan(reduced<double>(max, float64, NAN, 1)));
  CHECK(std::signbit(reduced(min, float64, 0.0, -0.0)));
  CHECK_FALSE(std::signbit(reduced(max, float64, 0.0, -0.0)));
  CHECK(reduced<Pair<double, int>>(min_loc, double_int, {1, 0}, {NAN, 5}).second == 5);
  CHECK(reduced<Pair<double, int>>(max_loc, double_int, {NAN, 5}, {1, 0}).second == 5);
}

TEST_CASE("real and complex arithmetic") {
  CHECK(reduced(sum, long_double, 1.L, 0x1p-60L) == 1 + 0x1p-60L);
  CHECK(reduced(product, float64, 1.5, -4.0) == -6);
  using Single = Pair<float, float>;
  using Double = Pair<double, double>;
  using Long = Pair<long double, long double>;
  CHECK(reduced<Single>(sum, complex_float, {1, 2}, {3, 4}) == Single{4, 6});
  CHECK(reduced<Single>(product, complex_float, {1, 2}, {3, 4}) == Single{-5, 10});
  CHECK(reduced<Long>(product, complex_long_double, {1, 2}, {3, 4}) == Long{-5, 10});
  // A fused multiply-add would leave a rounding error in the real part.
  CHECK(reduced<Double>(product, complex_double, {0.1, 0.1}, {0.1, 0.1}).first == 0);
}

TEST_CASE("of pairs with equal values the lower index wins") {
  check_pairs<float, int>(float_int);
  check_pairs<double, int>(double_int);
  check_pairs<long, int>(long_int);
  check_pairs<int, int>(int_int);
  check_pairs<short, int>(short_int);
  check_pairs<long double, int>(long_double_int);
  check_pairs<float, float>(float_float);
  check_pairs<double, double>(double_double);
}

TEST_CASE("every instruction set gives the bits of single elements, wherever they lie") {
  for (int set = 0; set <= int(best_instruction_set()); ++set) {
    for (int operation = 0; operation < operation_count; ++operation) {
      for (const Element element : {int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32,
                                    float64, boolean, byte, short_int, long_int}) {
        check_against_single_elements(Operation{operation}, element, InstructionSet{set});
      }
    }
  }
}

// `Width` reals make an element, and `reference` does on one element what a program itself would.
template <class T, size_t Width, class Reference>
void check_flags(Operation operation, Element element, InstructionSet set, Reference reference) {
  using Limits = std::numeric_limits<T>;
  const T values[] = {0,
                      1,
                      -3,
                      Limits::max(),
                      -Limits::max(),
                      Limits::min(),
                      Limits::infinity(),
                      -Limits::infinity(),
                      Limits::quiet_NaN()};
  const colltool_reducer* kernel = find_kernel(operation, element, set);
  size_t cases = 1;
  for (size_t at = 0; at < 2 * Width; ++at) cases *= std::size(values);
  int unexpected = 0;
  for (size_t index = 0; index < cases; ++index) {
    T operands[2 * Width];
    for (size_t at = 0, rest = index; at < 2 * Width; ++at, rest /= std::size(values))
      operands[at] = values[rest % std::size(values)];
    std::feclearexcept(FE_ALL_EXCEPT);
    reference(operands, operands + Width);
    const int allowed = std::fetestexcept(FE_ALL_EXCEPT);
    for (const size_t count : {1, 3, 23}) {
      // What lies beyond the operands would raise a flag in any arithmetic.
      std::vector<T> left(40 * Width, Limits::signaling_NaN()), right = left;
      for (size_t at = 0; at < count * Width; ++at) {
        left[at] = operands[at % Width];
        right[at] = operands[Width + at % Width];
      }
      std::feclearexcept(FE_ALL_EXCEPT);
      feenableexcept(FE_ALL_EXCEPT & ~allowed & ~FE_UNDERFLOW);  // That one traps on exact results too.
      kernel->apply(kernel, left.data(), left.data(), right.data(), count * Width * sizeof(T));
      fedisableexcept(FE_ALL_EXCEPT);
      unexpected += std::fetestexcept(FE_ALL_EXCEPT & ~allowed) != 0 ? 1 : 0;
    }
  }
  CHECK_MESSAGE(unexpected == 0, int(operation), " on ", int(element), ", set ", int(set));
}

template <class T, class Complex>
void check_flags_of(Element real, Element complex, InstructionSet set) {
  using Operand = const volatile T*;
  [[maybe_unused]] static volatile T sink;
  check_flags<T, 1>(sum, real, set, [](Operand a, Operand b) { sink = *a + *b; });
  check_flags<T, 1>(product, real, set, [](Operand a, Operand b) { sink = *a * *b; });
  check_flags<T, 1>(min, real, set, [](Operand, Operand) {});
  check_flags<T, 1>(max, real, set, [](Operand, Operand) {});
  check_flags<T, 2>(sum, complex, set, [](Operand a, Operand b) {
    sink = a[0] + b[0];
    sink = a[1] + b[1];
  });
  check_flags<T, 2>(product, complex, set, [](Operand a, Operand b) {
    const Complex result = Complex{a[0], a[1]} * Complex{b[0], b[1]};
    sink = __real__ result;
    sink = __imag__ result;
  });
}

TEST_CASE("a kernel traps only where the program's own arithmetic on its operands would") {
  for (int set = 0; set <= int(best_instruction_set()); ++set) {
    check_flags_of<float, __complex__ float>(float32, complex_float, InstructionSet{set});
    check_flags_of<double, __complex__ double>(float64, complex_double, InstructionSet{set});
  }
  const InstructionSet set = best_instruction_set();
  check_flags_of<long double, __complex__ long double>(long_double, complex_long_double, set);
  for (const Operation operation : {min_loc, max_loc}) {
    check_flags<float, 2>(operation, float_float, set, [](const float*, const float*) {});
    check_flags<double, 2>(operation, double_double, set, [](const double*, const double*) {});
    std::feclearexcept(FE_ALL_EXCEPT);
    CHECK(reduced<Pair<long double, int>>(operation, long_double_int, {1, 0}, {NAN, 5}).second == 5);
    CHECK(std::fetestexcept(FE_ALL_EXCEPT) == 0);
  }
}

TEST_CASE("a streaming copy moves just the bytes asked for") {
  const Bytes from = sample(uint8, 5000, 1, false);
  for (const size_t bytes : {0, 1, 63, 64, 130, 4099}) {
    for (size_t offset = 0; offset < 64; offset += 7) {
      Bytes to(5000, 0xa5);
      Bytes wanted = to;
      std::memcpy(&wanted[offset], &from[3], bytes);
      copy_streaming(&to[offset], &from[3], bytes);
      CHECK(to == wanted);
    }
  }
}

}  // namespace
}  // namespace colltool::reduce
