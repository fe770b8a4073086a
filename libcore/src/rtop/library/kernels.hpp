// Vector loops over contiguous doubles.
#pragma once

#include <cstddef>

#include "reduce/instruction_set.hpp"

namespace colltool::rtop {

// A kernel uses those that its formula names. `z` may equal `x` or `y`.
struct Operands {
  size_t size;
  const double* x;
  const double* y;
  double* z;
  double a;
  double b;
};

// Both ends are NaN if any element is. -0 counts as less than +0.
struct Range {
  double least;
  double greatest;
};

struct Kernels {
  using Sum = double (*)(const Operands&);
  Sum sum, dot, sum_of_magnitudes;
  Sum sum_of_squares;    // of a x
  Sum weighted_squares;  // x y y, and NaN for a negative x
  Sum count_nonzeros, count_not_finite;

  using Extremes = Range (*)(const Operands&);
  Extremes range;
  Extremes range_above;     // elements up to a count as +infinity
  Extremes range_below;     // elements from a on count as -infinity
  Extremes range_of_steps;  // of (a - x) / y; negative steps and those with y = 0 count as +infinity

  size_t (*find)(const Operands&);  // the first x that is a, b or NaN; else the size

  using Map = void (*)(const Operands&);
  Map fill, copy, shift, scale;  // a, x, a + x, a x
  Map axpby;                     // a x + b y
  Map multiply, divide, magnitude, reciprocal;
  Map weigh;          // sqrt(x) y
  Map clamp;          // z between a and b
  Map clamp_between;  // z between x and y
};

// The best that this processor has, unless a test or benchmark has lowered it.
inline reduce::InstructionSet& instruction_set() {
  static reduce::InstructionSet set = reduce::best_instruction_set();
  return set;
}

const Kernels& kernels();

}  // namespace colltool::rtop
