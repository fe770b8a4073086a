#pragma once

#include <colltool/plugin/direct.h>

#include <array>
#include <cstddef>
#include <optional>

#include "reduce/instruction_set.hpp"

namespace colltool::reduce {

// MPI's predefined reductions.
enum class Operation {
  sum,
  product,
  min,
  max,
  logical_and,
  logical_or,
  logical_xor,
  bit_and,
  bit_or,
  bit_xor,
  min_loc,
  max_loc
};
inline constexpr int operation_count = 12;
inline constexpr std::array<const char*, operation_count> operation_names = {
    "MPI_SUM",  "MPI_PROD", "MPI_MIN", "MPI_MAX",  "MPI_LAND",   "MPI_LOR",
    "MPI_LXOR", "MPI_BAND", "MPI_BOR", "MPI_BXOR", "MPI_MINLOC", "MPI_MAXLOC"};

// Elements as packed. A pair is its value and then its index with no padding, so double_int has 12 bytes.
enum class Element {
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  long_double,
  complex_float,
  complex_double,
  complex_long_double,
  boolean,  // C's _Bool: logical operations only
  byte,     // bit operations only
  float_int,
  double_int,
  long_int,
  int_int,
  short_int,
  long_double_int,
  float_float,
  double_double,
  logical32  // Fortran's LOGICAL, whose true is 1 or -1 by compiler, and stays so
};
inline constexpr int element_count = 25;

size_t element_bytes(Element element);

// The kernel for this processor, or null where MPI does not define the operation on such elements.
// Integers wrap, and logical operations give 0 or 1. Minima and maxima depend on no order of operands: a
// NaN wins, -0 is below +0, and of pairs with equal values the one with the lower index wins.
const colltool_reducer* find_kernel(Operation operation, Element element);

struct KernelName {
  Operation operation;
  Element element;
};

// The reverse of the above. Empty for any other reducer.
std::optional<KernelName> identify(const colltool_reducer* reducer);

// Whether the result depends on the order of the operands.
constexpr bool rounds(KernelName kernel) {
  return (kernel.operation == Operation::sum || kernel.operation == Operation::product) &&
         kernel.element >= Element::float32 && kernel.element <= Element::complex_long_double;
}

// Whether it is known not to.
bool is_exact(const colltool_reducer* reducer);

// As find_kernel, for an instruction set that this processor has. These kernels have no name.
const colltool_reducer* find_kernel(Operation operation, Element element, InstructionSet set);

// A copy whose stores bypass the cache, and are visible before any later store. Any alignment will do.
void copy_streaming(void* to, const void* from, size_t bytes);

}  // namespace colltool::reduce
