// Sums that are exact, and rounded once: to nearest, ties to even, whatever the thread's floating-point mode.
#pragma once

#include "reduce/kernels.hpp"

namespace colltool::reduce {

// For one real type; a complex number is two of them. Any alignment will do. A sum is -0 only if all its
// terms are, and every NaN is the same.
struct ExactKernels {
  size_t real_bytes;
  size_t accumulator_bytes;
  // The sum of `vectors` vectors of `bytes` each, which follow one another.
  void (*sum)(std::byte* to, const std::byte* first, int vectors, size_t bytes);
  // From `count` reals to accumulators, and back.
  void (*widen)(std::byte* accumulators, const std::byte* reals, size_t count);
  void (*round)(std::byte* reals, const std::byte* accumulators, size_t count);
  colltool_reducer add_accumulators;
};

// Null unless the reducer is a kernel for floating-point sums.
const ExactKernels* exact_kernels_for(const colltool_reducer* reducer);

}  // namespace colltool::reduce
