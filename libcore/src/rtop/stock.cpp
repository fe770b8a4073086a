// The types and merges from which operators in C are put together.
#include <RTOp_obj_free_free.h>
#include <RTOp_obj_index_vtbl.h>
#include <RTOp_obj_null_vtbl.h>
#include <RTOp_obj_value_index_vtbl.h>
#include <RTOp_obj_value_value_vtbl.h>
#include <RTOp_obj_value_vtbl.h>
#include <RTOp_obj_values_vtbl.h>
#include <RTOp_reduct_max_value.h>
#include <RTOp_reduct_min_value.h>
#include <RTOp_reduct_sum_value.h>
#include <RTOp_reduct_sum_values.h>
#include <check_nan_inf.h>

#include <climits>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "reduce/scalar.hpp"
#include "rtop/object.hpp"

namespace colltool::rtop {
namespace {

template <int Values, int Indexes>
int count_fixed(const RTOp_obj_type_vtbl_t*, const void*, int* values, int* indexes, int* chars) {
  *values = Values;
  *indexes = Indexes;
  *chars = 0;
  return 0;
}

int count_row(const RTOp_obj_type_vtbl_t*, const void* parameters, int* values, int* indexes, int* chars) {
  if (parameters == nullptr) return RTOp_ERR_INVALID_USAGE;
  const RTOp_index_type length = *static_cast<const RTOp_index_type*>(parameters);
  if (length < 0 || length > INT_MAX) return RTOp_ERR_INVALID_COUNTS;
  *values = static_cast<int>(length);
  *indexes = *chars = 0;
  return 0;
}

template <auto Count>
constexpr RTOp_obj_type_vtbl_t flat_type{Count};

// A flat type with all its functions, which operators call themselves, often with null for the table.
template <auto Count>
constexpr RTOp_obj_type_vtbl_t spelt_out_type{
    Count,
    [](auto*, const void* parameters, void** object) {
      const ObjectType type(&flat_type<Count>, parameters);
      *object = nullptr;
      return type.empty() ? 0 : type.create(*object);
    },
    [](auto*, const void* parameters, void* object) {
      return object != nullptr ? ObjectType(&flat_type<Count>, parameters).reset(object) : 0;
    },
    RTOp_obj_free_free,
    [](auto*, const void* parameters, void* object, int num_values, RTOp_value_type* values, int num_indexes,
       RTOp_index_type* indexes, int num_chars, RTOp_char_type* chars) {
      return ObjectType(&flat_type<Count>, parameters)
          .extract(object, {{num_values, num_indexes, num_chars}, values, indexes, chars});
    },
    [](auto*, const void* parameters, int num_values, const RTOp_value_type* values, int num_indexes,
       const RTOp_index_type* indexes, int num_chars, const RTOp_char_type* chars, void** object) {
      const ObjectType type(&flat_type<Count>, parameters);
      const Arrays arrays = Arrays::of({num_values, num_indexes, num_chars}, values, indexes, chars);
      return type.empty() ? type.check_counts(arrays.counts) : type.load(arrays, *object);
    }};

template <reduce::Operation Op>
int merge_values(const void* in, void* inout, RTOp_index_type count) {
  for (RTOp_index_type k = 0; k < count; ++k) {
    double& total = static_cast<double*>(inout)[k];
    total = reduce::combine<Op>(static_cast<const double*>(in)[k], total);
  }
  return 0;
}

template <auto Count, auto Merge>
void merge_packed_values(RTOp_index_type row_length, const void* in, void* inout, int length) {
  static constexpr RTOp_RTOp_vtbl_t table{.reduct_vtbl = &flat_type<Count>, .reduce_reduct_objs = Merge};
  const RTOp_RTOp op{&row_length, &table};
  RTOp_reduce_reduct_objs_ext(&op, in, inout, length);  // a failure shows in the objects
}

template <auto Merge>
int get_value_callback(RTOp_reduct_op_func_ptr_t* callback) {
  *callback = [](void* in, void* inout, int* length, RTOp_Datatype*) {
    merge_packed_values<count_fixed<1, 0>, Merge>(1, in, inout, *length);
  };
  return 0;
}

// A callback has no parameters, so only the objects tell how long their rows are. One that failed says -1 -
// length.
void add_packed_rows(void* in, void* inout, int* length, RTOp_Datatype*) {
  if (*length <= 0) return;
  const auto row_length = [](const void* packed) {
    const auto count = reduce::load_element<double>(static_cast<const std::byte*>(packed));
    return count < 0 ? -1 - count : count;
  };
  const double shorter = std::fmin(row_length(in), row_length(inout));
  if (shorter <= INT_MAX)
    merge_packed_values<count_row, RTOp_reduct_sum_values>(static_cast<RTOp_index_type>(shorter), in, inout,
                                                           *length);
}

}  // namespace
}  // namespace colltool::rtop

namespace rtop = colltool::rtop;

constinit const RTOp_obj_type_vtbl_t RTOp_obj_null_vtbl = rtop::spelt_out_type<rtop::count_fixed<0, 0>>;
constinit const RTOp_obj_type_vtbl_t RTOp_obj_value_vtbl = rtop::spelt_out_type<rtop::count_fixed<1, 0>>;
constinit const RTOp_obj_type_vtbl_t RTOp_obj_index_vtbl = rtop::spelt_out_type<rtop::count_fixed<0, 1>>;
constinit const RTOp_obj_type_vtbl_t RTOp_obj_value_index_vtbl =
    rtop::spelt_out_type<rtop::count_fixed<1, 1>>;
constinit const RTOp_obj_type_vtbl_t RTOp_obj_value_value_vtbl =
    rtop::spelt_out_type<rtop::count_fixed<2, 0>>;
constinit const RTOp_obj_type_vtbl_t RTOp_obj_values_vtbl = rtop::spelt_out_type<rtop::count_row>;

int RTOp_obj_free_free(const RTOp_obj_type_vtbl_t*, const void*, void** obj) {
  std::free(std::exchange(*obj, nullptr));
  return 0;
}

int RTOp_reduct_sum_value(const RTOp_RTOp_vtbl_t*, const void*, RTOp_ReductTarget in,
                          RTOp_ReductTarget inout) {
  return rtop::merge_values<colltool::reduce::Operation::sum>(in, inout, 1);
}

int RTOp_reduct_max_value(const RTOp_RTOp_vtbl_t*, const void*, RTOp_ReductTarget in,
                          RTOp_ReductTarget inout) {
  return rtop::merge_values<colltool::reduce::Operation::max>(in, inout, 1);
}

int RTOp_reduct_min_value(const RTOp_RTOp_vtbl_t*, const void*, RTOp_ReductTarget in,
                          RTOp_ReductTarget inout) {
  return rtop::merge_values<colltool::reduce::Operation::min>(in, inout, 1);
}

int RTOp_reduct_sum_values(const RTOp_RTOp_vtbl_t*, const void* obj_data, RTOp_ReductTarget in,
                           RTOp_ReductTarget inout) {
  if (obj_data == nullptr) return RTOp_ERR_INVALID_USAGE;
  return rtop::merge_values<colltool::reduce::Operation::sum>(in, inout,
                                                              *static_cast<const RTOp_index_type*>(obj_data));
}

int RTOp_get_reduct_sum_value_op(const RTOp_RTOp_vtbl_t*, const void*, RTOp_reduct_op_func_ptr_t* callback) {
  return rtop::get_value_callback<RTOp_reduct_sum_value>(callback);
}

int RTOp_get_reduct_max_value_op(const RTOp_RTOp_vtbl_t*, const void*, RTOp_reduct_op_func_ptr_t* callback) {
  return rtop::get_value_callback<RTOp_reduct_max_value>(callback);
}

int RTOp_get_reduct_min_value_op(const RTOp_RTOp_vtbl_t*, const void*, RTOp_reduct_op_func_ptr_t* callback) {
  return rtop::get_value_callback<RTOp_reduct_min_value>(callback);
}

int RTOp_get_reduct_sum_values_op(const RTOp_RTOp_vtbl_t*, const void*, RTOp_reduct_op_func_ptr_t* callback) {
  *callback = rtop::add_packed_rows;
  return 0;
}

RTOp_value_type RTOp_pos_inf = INFINITY;
RTOp_value_type RTOp_neg_inf = -INFINITY;
RTOp_value_type RTOp_pos_nan = NAN;
RTOp_value_type RTOp_neg_nan = -NAN;

int RTOp_is_nan(RTOp_value_type value) { return std::isnan(value); }
int RTOp_is_inf(RTOp_value_type value) { return std::isinf(value); }
int RTOp_is_nan_inf(RTOp_value_type value) { return !std::isfinite(value); }
