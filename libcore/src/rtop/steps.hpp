#pragma once

#include <RTOp.h>

namespace colltool::rtop {

// What RTOp_apply_op checks before it calls the operator, and its two halves.
int check_step(const colltool_rtop_step& step);
int check_object(const colltool_rtop_step& step);
int check_vectors(const colltool_rtop_step& step);

// The length of a checked step's vectors.
inline RTOp_index_type length_of(const colltool_rtop_step& step) {
  return step.num_vecs > 0 ? step.vecs->sub_dim : step.num_targ_vecs > 0 ? step.targ_vecs->sub_dim : 0;
}

// Runs checked steps in order, each on its whole vectors.
int run_in_turn(const colltool_rtop_step* steps, size_t count);

// The same, but a cache-sized block at a time where that changes no element.
int run_fused(const colltool_rtop_step* steps, size_t count);

}  // namespace colltool::rtop
