#pragma once

#include <RTOp.h>

namespace colltool::rtop {

// Whether an element of one of `writer`'s targets is at another position in one of `other`'s vectors. If not,
// working through the positions in any order gives the same result. The two may be the same step.
bool has_shifted_overlap(const colltool_rtop_step& writer, const colltool_rtop_step& other);

}  // namespace colltool::rtop
