// The drivers of the original interface, which apply one operator to the columns of multi-vectors.
#include <RTOpToMPI.h>
#include <RTOp_parallel_helpers.h>

#include <algorithm>
#include <optional>

#include "front/private_calls.h"
#include "rtop/boundary.hpp"
#include "rtop/distributed.hpp"
#include "rtop/steps.hpp"

namespace colltool::rtop {
namespace {

// Operators written for these drivers get each column whole, and are not called on a rank without elements.
// `first` is the first column's step, but for its object.
int apply_to_columns(MPI_Comm comm, int root, int columns, const colltool_rtop_step& first,
                     RTOp_ReductTarget* objects, int failure = 0) {
  int rank = 0;
  int size = 0;
  if (colltool_private_rank(comm, &rank, &size) != MPI_SUCCESS) return RTOp_ERR_MPI;
  if (!is_usable(first.op) || columns < 0 || (size > 0 && root >= size)) return RTOp_ERR_INVALID_USAGE;
  const bool has_elements = first.vecs != nullptr || first.targ_vecs != nullptr;
  const auto column_of = [](const auto* vectors, int count, ptrdiff_t column) {
    return vectors != nullptr && count > 0 ? vectors + column * count : nullptr;
  };
  Scratch room(columns * sizeof(colltool_rtop_step));
  auto* const steps = room.as<colltool_rtop_step>();
  for (int column = 0; column < columns; ++column) {
    steps[column] = {first.op,
                     first.num_vecs,
                     column_of(first.vecs, first.num_vecs, column),
                     first.num_targ_vecs,
                     column_of(first.targ_vecs, first.num_targ_vecs, column),
                     objects != nullptr ? objects[column] : nullptr};
  }
  if (size > 0) {
    return apply_steps(
        columns, steps, comm,
        {has_elements ? Role::Pass::in_turn : Role::Pass::none, root < 0 || root == rank, failure});
  }
  // Without a communicator they accumulate right in the caller's objects.
  if (failure != 0 || !has_elements) return failure;
  for (int column = 0; column < columns; ++column) {
    if (const int code = check_step(steps[column])) return code;
  }
  return run_in_turn(steps, columns);
}

// The elements that a call selects among a rank's own.
struct Selection {
  Index skipped;
  Index length;
  Index offset;  // as the operator sees it
};

std::optional<Selection> select_elements(Index global_dim, Index local_dim, Index local_offset,
                                         Index first_ele, Index sub_dim, Index global_offset) {
  if (first_ele < 1 || std::min({global_dim, local_dim, local_offset, sub_dim, global_offset}) < 0) return {};
  const Index before = first_ele - 1;
  if (sub_dim > global_dim - before || local_dim > INT64_MAX - local_offset ||
      global_dim - before > INT64_MAX - global_offset)
    return {};
  const Index begin = std::max(before, local_offset);
  const Index end = std::min(sub_dim > 0 ? before + sub_dim : global_dim, local_offset + local_dim);
  if (end <= begin) return Selection{};
  return Selection{begin - local_offset, end - begin, global_offset + (begin - before)};
}

// The selection's sub-vectors, column after column.
template <class Vector>
class SelectedVectors {
 public:
  SelectedVectors(const Selection& selection, int columns, int count, const decltype(Vector::values)* starts,
                  const ptrdiff_t* strides, const ptrdiff_t* leading_dims)
      : is_empty_(selection.length == 0 || columns <= 0 || count <= 0),
        room_(is_empty_ ? 0 : sizeof(Vector) * columns * count) {
    if (is_empty_) return;
    is_valid_ = starts != nullptr && strides != nullptr && (columns == 1 || leading_dims != nullptr) &&
                std::count(starts, starts + count, nullptr) == 0;
    Vector* next = room_.as<Vector>();
    for (int column = 0; is_valid_ && column < columns; ++column) {
      for (int i = 0; i < count; ++i) {
        const ptrdiff_t at = selection.skipped * strides[i] + (column > 0 ? column * leading_dims[i] : 0);
        *next++ = {selection.offset, selection.length, starts[i] + at, strides[i]};
      }
    }
  }

  bool is_valid() const { return is_valid_; }
  const Vector* data() { return is_empty_ ? nullptr : room_.as<Vector>(); }

 private:
  bool is_empty_;
  bool is_valid_ = true;
  Scratch<> room_;
};

}  // namespace
}  // namespace colltool::rtop

namespace rtop = colltool::rtop;

int RTOp_MPI_apply_op_print_timings = 0;

int RTOp_MPI_apply_op(MPI_Comm comm, const RTOp_RTOp* op, int root_rank, int num_cols, int num_vecs,
                      const RTOp_SubVector sub_vecs[], int num_targ_vecs,
                      const RTOp_MutableSubVector sub_targ_vecs[], RTOp_ReductTarget reduct_objs[]) {
  return rtop::at_boundary([&] {
    return rtop::apply_to_columns(comm, root_rank, num_cols,
                                  {op, num_vecs, sub_vecs, num_targ_vecs, sub_targ_vecs}, reduct_objs);
  });
}

int RTOp_apply_op_mpi(MPI_Comm comm, RTOp_index_type global_dim, RTOp_index_type local_sub_dim,
                      RTOp_index_type local_offset, int num_cols, int num_vecs, const RTOp_value_type* vecs[],
                      const ptrdiff_t strides[], const ptrdiff_t leading_dims[], int num_targ_vecs,
                      RTOp_value_type* targ_vecs[], const ptrdiff_t targ_strides[],
                      const ptrdiff_t targ_leading_dims[], RTOp_index_type first_ele, RTOp_index_type sub_dim,
                      RTOp_index_type global_offset, const RTOp_RTOp* op, RTOp_ReductTarget reduct_objs[]) {
  return rtop::at_boundary([&] {
    const auto selection =
        rtop::select_elements(global_dim, local_sub_dim, local_offset, first_ele, sub_dim, global_offset);
    const rtop::Selection own = selection.value_or(rtop::Selection{});
    rtop::SelectedVectors<RTOp_SubVector> inputs(own, num_cols, num_vecs, vecs, strides, leading_dims);
    rtop::SelectedVectors<RTOp_MutableSubVector> targets(own, num_cols, num_targ_vecs, targ_vecs,
                                                         targ_strides, targ_leading_dims);
    const bool is_valid =
        selection && inputs.is_valid() && targets.is_valid() && (num_vecs > 0 || num_targ_vecs > 0);
    return rtop::apply_to_columns(comm, -1, num_cols,
                                  {op, num_vecs, inputs.data(), num_targ_vecs, targets.data()}, reduct_objs,
                                  is_valid ? 0 : RTOp_ERR_INVALID_USAGE);
  });
}

void RTOp_parallel_calc_overlap(RTOp_index_type global_dim, RTOp_index_type local_sub_dim,
                                RTOp_index_type local_offset, RTOp_index_type first_ele,
                                RTOp_index_type sub_dim, RTOp_index_type global_offset,
                                RTOp_index_type* overlap_first_local_ele,
                                RTOp_index_type* overlap_local_sub_dim,
                                RTOp_index_type* overlap_global_offset) {
  const rtop::Selection own =
      rtop::select_elements(global_dim, local_sub_dim, local_offset, first_ele, sub_dim, global_offset)
          .value_or(rtop::Selection{});
  *overlap_first_local_ele = own.length > 0 ? own.skipped + 1 : 0;
  *overlap_local_sub_dim = own.length;
  *overlap_global_offset = own.offset;
}

int RTOp_apply_op_serial(RTOp_index_type full_dim, int num_vecs, const RTOp_value_type* vecs[],
                         const ptrdiff_t strides[], int num_targ_vecs, RTOp_value_type* targ_vecs[],
                         const ptrdiff_t targ_strides[], RTOp_index_type first_ele, RTOp_index_type sub_dim,
                         RTOp_index_type global_offset, const RTOp_RTOp* op, RTOp_ReductTarget reduct_obj) {
  return rtop::at_boundary([&] {
    const auto selection = rtop::select_elements(full_dim, full_dim, 0, first_ele, sub_dim, global_offset);
    if (!selection) return RTOp_ERR_INVALID_USAGE;
    if (selection->length == 0) return 0;
    rtop::SelectedVectors<RTOp_SubVector> inputs(*selection, 1, num_vecs, vecs, strides, nullptr);
    rtop::SelectedVectors<RTOp_MutableSubVector> targets(*selection, 1, num_targ_vecs, targ_vecs,
                                                         targ_strides, nullptr);
    if (!inputs.is_valid() || !targets.is_valid()) return RTOp_ERR_INVALID_USAGE;
    return RTOp_apply_op(op, num_vecs, inputs.data(), num_targ_vecs, targets.data(), reduct_obj);
  });
}
