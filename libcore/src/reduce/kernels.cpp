#include "reduce/kernels.hpp"

#include <array>
#include <functional>

#include "reduce/scalar.hpp"
#include "reduce/vector_kernels.hpp"

namespace colltool::reduce {
namespace {

// Lifts a function on one element to a kernel.
template <size_t Bytes, void (*One)(std::byte*, const std::byte*, const std::byte*)>
constexpr colltool_reducer for_each_element{
    [](const colltool_reducer*, void* to, const void* left, const void* right, size_t bytes) {
      for (size_t at = 0; at < bytes; at += Bytes) {
        One(static_cast<std::byte*>(to) + at, static_cast<const std::byte*>(left) + at,
            static_cast<const std::byte*>(right) + at);
      }
    }};

template <Operation Op>
void combine_long_double(std::byte* to, const std::byte* left, const std::byte* right) {
  combine_elements<Op, long double>(to, left, right, 0, sizeof(long double));
}

const colltool_reducer* long_double_kernel(Operation operation) {
  using enum Operation;
  constexpr size_t bytes = sizeof(long double);
  switch (operation) {
    case sum: return &for_each_element<bytes, combine_long_double<sum>>;
    case product: return &for_each_element<bytes, combine_long_double<product>>;
    case min: return &for_each_element<bytes, combine_long_double<min>>;
    case max: return &for_each_element<bytes, combine_long_double<max>>;
    default: return nullptr;
  }
}

// C's own product, which recovers infinities as the MPI libraries do.
template <class T, class Complex>
void multiply_complex(std::byte* to, const std::byte* left, const std::byte* right) {
  const Complex product = load_element<Complex>(left) * load_element<Complex>(right);
  store_element<T>(to, __real__ product);
  store_element<T>(to + sizeof(T), __imag__ product);
}

template <class T, class Complex>
const colltool_reducer* complex_kernel(Operation operation, Element part, InstructionSet set) {
  if (operation == Operation::sum) return find_kernel(operation, part, set);
  if (operation == Operation::product) return &for_each_element<2 * sizeof(T), multiply_complex<T, Complex>>;
  return nullptr;
}

template <bool Least, class T>
bool beats(T one, T other) {
  if constexpr (std::is_floating_point_v<T>) {
    // Comparing a NaN with < or > would raise "invalid".
    if (std::isunordered(one, other)) return !std::isnan(other);
  }
  return Least ? one < other : one > other;
}

template <bool Least, class Value, class Index>
void locate(std::byte* to, const std::byte* left, const std::byte* right) {
  const auto a = load_element<Value>(left);
  const auto b = load_element<Value>(right);
  const auto i = load_element<Index>(left + sizeof(Value));
  const auto j = load_element<Index>(right + sizeof(Value));
  const bool tie = !beats<Least>(a, b) && !beats<Least>(b, a);
  const bool take_left = tie ? beats<true>(i, j) : beats<Least>(a, b);
  store_element(to, tie && i == j ? extreme<Least>(a, b) : take_left ? a : b);
  store_element(to + sizeof(Value), take_left ? i : j);
}

template <class Value, class Index>
const colltool_reducer* pair_kernel(Operation operation) {
  constexpr size_t bytes = sizeof(Value) + sizeof(Index);
  if (operation == Operation::min_loc) return &for_each_element<bytes, locate<true, Value, Index>>;
  if (operation == Operation::max_loc) return &for_each_element<bytes, locate<false, Value, Index>>;
  return nullptr;
}

const colltool_reducer* byte_kernel(Operation operation, Operation first, Operation last,
                                    InstructionSet set) {
  const bool defined = first <= operation && operation <= last;
  return defined ? find_vector_kernel(operation, Element::uint8, set) : nullptr;
}

template <bool WantsBoth>
void combine_logicals(std::byte* to, const std::byte* left, const std::byte* right) {
  const auto a = load_element<uint32_t>(left), b = load_element<uint32_t>(right);
  store_element<uint32_t>(to, (a != 0 && b != 0) == WantsBoth ? a | b : 0);
}

const colltool_reducer* logical_kernel(Operation operation, InstructionSet set) {
  switch (operation) {
    case Operation::logical_and: return &for_each_element<4, combine_logicals<true>>;
    case Operation::logical_xor: return &for_each_element<4, combine_logicals<false>>;
    case Operation::logical_or: return find_vector_kernel(Operation::bit_or, Element::uint32, set);
    default: return nullptr;
  }
}

// Each pair has an entry of its own, also where the code is shared, so that an address names the pair.
const auto& kernel_table() {
  static const auto table = [] {
    std::array<colltool_reducer, size_t{operation_count} * element_count> kernels{};
    const InstructionSet set = best_instruction_set();
    for (int at = 0; at < operation_count * element_count; ++at) {
      const auto* found = find_kernel(Operation{at / element_count}, Element{at % element_count}, set);
      if (found != nullptr) kernels[at] = *found;
    }
    return kernels;
  }();
  return table;
}

}  // namespace

size_t element_bytes(Element element) {
  using enum Element;
  switch (element) {
    case int8:
    case uint8:
    case boolean:
    case byte: return 1;
    case int16:
    case uint16: return 2;
    case int32:
    case uint32:
    case logical32:
    case float32: return 4;
    case int64:
    case uint64:
    case float64:
    case complex_float:
    case float_int:
    case int_int:
    case float_float: return 8;
    case complex_double:
    case double_double: return 16;
    case long_double: return sizeof(long double);
    case complex_long_double: return 2 * sizeof(long double);
    case double_int: return sizeof(double) + sizeof(int);
    case long_int: return sizeof(long) + sizeof(int);
    case short_int: return sizeof(short) + sizeof(int);
    case long_double_int: return sizeof(long double) + sizeof(int);
  }
  return 0;
}

const colltool_reducer* find_kernel(Operation operation, Element element, InstructionSet set) {
  using enum Element;
  switch (element) {
    case long_double: return long_double_kernel(operation);
    case complex_float: return complex_kernel<float, __complex__ float>(operation, float32, set);
    case complex_double: return complex_kernel<double, __complex__ double>(operation, float64, set);
    case complex_long_double:
      return complex_kernel<long double, __complex__ long double>(operation, long_double, set);
    case boolean: return byte_kernel(operation, Operation::logical_and, Operation::logical_xor, set);
    case byte: return byte_kernel(operation, Operation::bit_and, Operation::bit_xor, set);
    case logical32: return logical_kernel(operation, set);
    case float_int: return pair_kernel<float, int>(operation);
    case double_int: return pair_kernel<double, int>(operation);
    case long_int: return pair_kernel<long, int>(operation);
    case int_int: return pair_kernel<int, int>(operation);
    case short_int: return pair_kernel<short, int>(operation);
    case long_double_int: return pair_kernel<long double, int>(operation);
    case float_float: return pair_kernel<float, float>(operation);
    case double_double: return pair_kernel<double, double>(operation);
    default: return find_vector_kernel(operation, element, set);
  }
}

const colltool_reducer* find_kernel(Operation operation, Element element) {
  const auto& entry = kernel_table()[static_cast<int>(operation) * element_count + static_cast<int>(element)];
  return entry.apply != nullptr ? &entry : nullptr;
}

std::optional<KernelName> identify(const colltool_reducer* reducer) {
  const auto& table = kernel_table();
  if (std::less()(reducer, &table.front()) || std::less()(&table.back(), reducer)) return std::nullopt;
  const auto at = static_cast<int>(reducer - table.data());
  return KernelName{Operation{at / element_count}, Element{at % element_count}};
}

// Every reduction by a plan asks, and a name returned through memory would stall it.
[[gnu::flatten]] bool is_exact(const colltool_reducer* reducer) {
  const std::optional<KernelName> name = identify(reducer);
  return name && !rounds(*name);
}

}  // namespace colltool::reduce
