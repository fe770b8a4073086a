#include "rtop/steps.hpp"

#include <algorithm>
#include <span>

#include "rtop/elements.hpp"
#include "rtop/object.hpp"
#include "rtop/overlap.hpp"

namespace colltool::rtop {
namespace {

// A few vectors of this length stay in the nearest caches from one step to the next.
constexpr RTOp_index_type fused_block = 2048;

template <class Vector>
int check_alike(const Vector* vectors, int count, RTOp_index_type offset, RTOp_index_type length) {
  for (const Vector& vector : std::span(vectors, count)) {
    if (vector.global_offset != offset || vector.sub_dim != length) return RTOp_ERR_INCOMPATIBLE_VECS;
    if (length > 0 && vector.values == nullptr) return RTOp_ERR_INVALID_USAGE;
  }
  return 0;
}

template <class Vector>
const Vector* cut_vectors(const Vector* whole, int count, ElementSizes& sizes, RTOp_index_type begin,
                          RTOp_index_type length, std::byte* room) {
  auto* parts = reinterpret_cast<Vector*>(room);
  for (int i = 0; i < count; ++i) {
    parts[i] = {whole[i].global_offset + begin, length, element_at(whole[i], begin, sizes.next()),
                whole[i].values_stride};
  }
  return parts;
}

// Some operators refuse an array of no vectors unless it is null.
int call_operator(const colltool_rtop_step& step) {
  return step.op->vtbl->apply_op(step.op->vtbl, step.op->obj_data, step.num_vecs,
                                 step.num_vecs > 0 ? step.vecs : nullptr, step.num_targ_vecs,
                                 step.num_targ_vecs > 0 ? step.targ_vecs : nullptr, step.reduct_obj);
}

int run_part(colltool_rtop_step step, RTOp_index_type begin, RTOp_index_type length) {
  const size_t input_bytes = step.num_vecs * sizeof(RTOp_SubVector);
  Scratch room(input_bytes + step.num_targ_vecs * sizeof(RTOp_MutableSubVector));
  ElementSizes sizes(*step.op->vtbl);
  step.vecs = cut_vectors(step.vecs, step.num_vecs, sizes, begin, length, room.data());
  step.targ_vecs =
      cut_vectors(step.targ_vecs, step.num_targ_vecs, sizes, begin, length, room.data() + input_bytes);
  return call_operator(step);
}

bool may_share_pass(std::span<const colltool_rtop_step> steps) {
  for (const colltool_rtop_step& writer : steps) {
    for (const colltool_rtop_step& other : steps) {
      if (&other != &writer && has_shifted_overlap(writer, other)) return false;
    }
  }
  return true;
}

}  // namespace

int check_step(const colltool_rtop_step& step) {
  const int code = check_vectors(step);
  return code != 0 ? code : check_object(step);
}

int check_object(const colltool_rtop_step& step) {
  if (step.reduct_obj != nullptr || step.op->vtbl->reduct_vtbl == nullptr) return 0;
  return ObjectType::reduction_of(*step.op).empty() ? 0 : RTOp_ERR_INVALID_USAGE;
}

int check_vectors(const colltool_rtop_step& step) {
  if (!is_usable(step.op) || step.op->vtbl->apply_op == nullptr) return RTOp_ERR_INVALID_USAGE;
  if (step.num_vecs < 0) return RTOp_ERR_INVALID_NUM_VECS;
  if (step.num_targ_vecs < 0) return RTOp_ERR_INVALID_NUM_TARG_VECS;
  if ((step.num_vecs > 0 && step.vecs == nullptr) || (step.num_targ_vecs > 0 && step.targ_vecs == nullptr))
    return RTOp_ERR_INVALID_USAGE;
  const RTOp_index_type length = length_of(step);
  const RTOp_index_type offset = step.num_vecs > 0        ? step.vecs->global_offset
                                 : step.num_targ_vecs > 0 ? step.targ_vecs->global_offset
                                                          : 0;
  if (const int code = check_alike(step.vecs, step.num_vecs, offset, length)) return code;
  if (const int code = check_alike(step.targ_vecs, step.num_targ_vecs, offset, length)) return code;
  if (length < 0 || offset < 0 || offset > INT64_MAX - length) return RTOp_ERR_INVALID_USAGE;
  for (int i = 0; i < step.num_targ_vecs; ++i) {
    if (length > 1 && step.targ_vecs[i].values_stride == 0) return RTOp_ERR_INVALID_USAGE;
  }
  // The result would depend on the width of the processor's vectors.
  return step.num_targ_vecs > 0 && has_shifted_overlap(step, step) ? RTOp_ERR_INCOMPATIBLE_VECS : 0;
}

int run_in_turn(const colltool_rtop_step* steps, size_t count) {
  for (const colltool_rtop_step& step : std::span(steps, count)) {
    if (const int code = call_operator(step)) return code;
  }
  return 0;
}

int run_fused(const colltool_rtop_step* steps, size_t count) {
  if (count == 1) return call_operator(*steps);
  const std::span all(steps, count);
  RTOp_index_type longest = 0;
  bool written = false;
  for (const colltool_rtop_step& step : all) {
    // Only an operator knows its numbers of vectors. Ask it before an earlier step has changed anything.
    if (const int code = written ? run_part(step, 0, 0) : 0) return code;
    written |= step.num_targ_vecs > 0;
    longest = std::max(longest, length_of(step));
  }
  if (longest <= fused_block || !may_share_pass(all)) return run_in_turn(steps, count);
  for (RTOp_index_type begin = 0; begin < longest; begin += fused_block) {
    for (const colltool_rtop_step& step : all) {
      const RTOp_index_type rest = length_of(step) - begin;
      if (begin > 0 && rest <= 0) continue;
      if (const int code = run_part(step, begin, std::min(rest, fused_block))) return code;
    }
  }
  return 0;
}

}  // namespace colltool::rtop
