#pragma once

#include "reduce/kernels.hpp"

namespace colltool::reduce {

// As find_kernel, for the integers, float32 and float64; null for any other element.
const colltool_reducer* find_vector_kernel(Operation operation, Element element, InstructionSet set);

}  // namespace colltool::reduce
