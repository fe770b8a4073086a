// How far two right results of a floating-point reduction can lie apart.
#pragma once

#include <span>

#include "reduce/kernels.hpp"

namespace colltool::observe {

// Replaces operands by values on which the same reduction gives the `bound` below.
void to_magnitudes(reduce::KernelName kernel, std::span<std::byte> operands);

// For one element, reduced over `ranks`. `bound` is read only if the kernel rounds.
bool are_close(reduce::KernelName kernel, int ranks, const std::byte* ours, const std::byte* theirs,
               const std::byte* bound);

}  // namespace colltool::observe
