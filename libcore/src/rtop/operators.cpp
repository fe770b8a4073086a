// The C interface of operators and their reduction objects.
#include "rtop/object.hpp"
#include "rtop/steps.hpp"

using colltool::rtop::Arrays;
using colltool::rtop::is_usable;
using colltool::rtop::make_identity;
using colltool::rtop::ObjectType;

namespace {

int report_counts(const ObjectType& type, int* values, int* indexes, int* chars) {
  if (values == nullptr || indexes == nullptr || chars == nullptr) return RTOp_ERR_INVALID_USAGE;
  colltool::rtop::Counts counts;
  if (const int code = type.count(counts)) return code;
  *values = counts.values;
  *indexes = counts.indexes;
  *chars = counts.chars;
  return 0;
}

}  // namespace

const char* RTOp_error_string(int code) {
  switch (code) {
    case 0: return "success";
    case RTOp_ERR_INVALID_USAGE:
      return "an argument is null or out of range; check the operator, its table, its reduction object, "
             "each vector's offset, length and stride, and any root or range of elements";
    case RTOp_ERR_INVALID_NUM_VECS:
      return "the operator takes another number of input vectors; see colltool-rtop(3)";
    case RTOp_ERR_INVALID_NUM_TARG_VECS:
      return "the operator takes another number of target vectors; see colltool-rtop(3)";
    case RTOp_ERR_INCOMPATIBLE_VECS:
      return "the vectors of one operator must have the same offset and length, and a target may share an "
             "element with another only at the same position";
    case RTOp_SERVER_INCOMPATIBLE_OPS:
      return "another operator is registered under this name; choose a different one";
    case RTOp_SERVER_OP_NAME_TOO_LONG: return "an operator's name may have at most 50 characters";
    case RTOp_SERVER_UNKNOWN_OP:
      return "no such operator is registered; RTOp_Server_dump lists those that are";
    case RTOp_ERR_INVALID_COUNTS:
      return "the counts of values, indexes and chars are not the operator's; a packed object is of another "
             "operator, or damaged";
    case RTOp_ERR_NO_MEMORY: return "out of memory";
    case RTOp_ERR_OPERATOR_FAILED: return "an operator threw an exception";
    case RTOp_ERR_RANKS_DISAGREE:
      return "the ranks gave different operators; all must give the same ones in the same order";
    case RTOp_ERR_MPI:
      return "the allreduce failed; MPI must be initialised, and the communicator a valid intracommunicator";
    default: return "an operator failed with a code of its own";
  }
}

int RTOp_get_op_name(const RTOp_RTOp* op, const char** name) {
  if (!is_usable(op) || name == nullptr) return RTOp_ERR_INVALID_USAGE;
  *name = op->vtbl->op_name;
  return 0;
}

int RTOp_coord_invariant(const RTOp_RTOp* op, int* coord_invariant) {
  if (!is_usable(op) || coord_invariant == nullptr) return RTOp_ERR_INVALID_USAGE;
  *coord_invariant = op->vtbl->coord_invariant != 0;
  return 0;
}

int RTOp_get_op_type_num_entries(const RTOp_RTOp* op, int* num_values, int* num_indexes, int* num_chars) {
  if (!is_usable(op)) return RTOp_ERR_INVALID_USAGE;
  return report_counts(ObjectType::parameters_of(*op), num_values, num_indexes, num_chars);
}

int RTOp_extract_op_state(const RTOp_RTOp* op, int num_values, RTOp_value_type values[], int num_indexes,
                          RTOp_index_type indexes[], int num_chars, RTOp_char_type chars[]) {
  if (!is_usable(op)) return RTOp_ERR_INVALID_USAGE;
  return ObjectType::parameters_of(*op).extract(
      op->obj_data, {{num_values, num_indexes, num_chars}, values, indexes, chars});
}

int RTOp_load_op_state(int num_values, const RTOp_value_type values[], int num_indexes,
                       const RTOp_index_type indexes[], int num_chars, const RTOp_char_type chars[],
                       RTOp_RTOp* op) {
  if (!is_usable(op)) return RTOp_ERR_INVALID_USAGE;
  return ObjectType::parameters_of(*op).load(
      Arrays::of({num_values, num_indexes, num_chars}, values, indexes, chars), op->obj_data);
}

int RTOp_free_op(RTOp_RTOp* op) {
  if (op == nullptr) return RTOp_ERR_INVALID_USAGE;
  const int code = is_usable(op) ? ObjectType::parameters_of(*op).free(op->obj_data) : 0;
  *op = {};
  return code;
}

int RTOp_get_reduct_type_num_entries(const RTOp_RTOp* op, int* num_values, int* num_indexes, int* num_chars) {
  if (!is_usable(op)) return RTOp_ERR_INVALID_USAGE;
  return report_counts(ObjectType::reduction_of(*op), num_values, num_indexes, num_chars);
}

int RTOp_reduct_obj_create(const RTOp_RTOp* op, RTOp_ReductTarget* reduct_obj) {
  if (!is_usable(op) || reduct_obj == nullptr) return RTOp_ERR_INVALID_USAGE;
  const ObjectType type = ObjectType::reduction_of(*op);
  if (const int code = type.create(*reduct_obj)) return code;
  if (*reduct_obj == nullptr) return 0;
  const int code = type.flat() ? RTOp_reduct_obj_reinit(op, *reduct_obj) : make_identity(*op, *reduct_obj);
  if (code != 0) type.free(*reduct_obj);
  return code;
}

int RTOp_reduct_obj_reinit(const RTOp_RTOp* op, RTOp_ReductTarget reduct_obj) {
  if (!is_usable(op)) return RTOp_ERR_INVALID_USAGE;
  const RTOp_obj_type_vtbl_t* table = op->vtbl->reduct_vtbl;
  const ObjectType type = ObjectType::reduction_of(*op);
  if (table == nullptr || (reduct_obj == nullptr && type.empty())) return 0;
  const bool resettable =
      type.flat() || table->obj_reinit != nullptr || op->vtbl->reduct_obj_reinit != nullptr;
  if (reduct_obj == nullptr || !resettable) return RTOp_ERR_INVALID_USAGE;
  if (const int code = type.reset(reduct_obj)) return code;
  return make_identity(*op, reduct_obj);
}

int RTOp_reduct_obj_free(const RTOp_RTOp* op, RTOp_ReductTarget* reduct_obj) {
  if (!is_usable(op) || reduct_obj == nullptr) return RTOp_ERR_INVALID_USAGE;
  return ObjectType::reduction_of(*op).free(*reduct_obj);
}

int RTOp_extract_reduct_obj_state(const RTOp_RTOp* op, RTOp_ReductTarget reduct_obj, int num_values,
                                  RTOp_value_type values[], int num_indexes, RTOp_index_type indexes[],
                                  int num_chars, RTOp_char_type chars[]) {
  if (!is_usable(op)) return RTOp_ERR_INVALID_USAGE;
  return ObjectType::reduction_of(*op).extract(
      reduct_obj, {{num_values, num_indexes, num_chars}, values, indexes, chars});
}

int RTOp_load_reduct_obj_state(const RTOp_RTOp* op, int num_values, const RTOp_value_type values[],
                               int num_indexes, const RTOp_index_type indexes[], int num_chars,
                               const RTOp_char_type chars[], RTOp_ReductTarget reduct_obj) {
  if (!is_usable(op)) return RTOp_ERR_INVALID_USAGE;
  const ObjectType type = ObjectType::reduction_of(*op);
  if (reduct_obj == nullptr && !type.empty()) return RTOp_ERR_INVALID_USAGE;
  const Arrays arrays = Arrays::of({num_values, num_indexes, num_chars}, values, indexes, chars);
  if (const int code = type.check_counts(arrays.counts)) return code;
  return reduct_obj != nullptr ? type.load(arrays, reduct_obj) : 0;
}

int RTOp_apply_op(const RTOp_RTOp* op, int num_vecs, const RTOp_SubVector vecs[], int num_targ_vecs,
                  const RTOp_MutableSubVector targ_vecs[], RTOp_ReductTarget reduct_obj) {
  const colltool_rtop_step step{op, num_vecs, vecs, num_targ_vecs, targ_vecs, reduct_obj};
  if (const int code = colltool::rtop::check_step(step)) return code;
  return colltool::rtop::run_fused(&step, 1);
}

int RTOp_reduce_reduct_objs(const RTOp_RTOp* op, RTOp_ReductTarget in, RTOp_ReductTarget inout) {
  if (!is_usable(op)) return RTOp_ERR_INVALID_USAGE;
  if (op->vtbl->reduct_vtbl == nullptr) return 0;
  if (op->vtbl->reduce_reduct_objs == nullptr || in == nullptr || inout == nullptr)
    return ObjectType::reduction_of(*op).empty() ? 0 : RTOp_ERR_INVALID_USAGE;
  return op->vtbl->reduce_reduct_objs(op->vtbl, op->obj_data, in, inout);
}

int RTOp_get_reduct_op(const RTOp_RTOp* op, RTOp_reduct_op_func_ptr_t* callback) {
  if (!is_usable(op) || callback == nullptr) return RTOp_ERR_INVALID_USAGE;
  *callback = nullptr;
  return op->vtbl->get_reduct_op != nullptr ? op->vtbl->get_reduct_op(op->vtbl, op->obj_data, callback) : 0;
}
