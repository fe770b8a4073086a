// What programs have compiled into them. A failure here means that existing programs would break.
#include <cstddef>
#include <string>

#include "support.hpp"

namespace colltool::rtop::testing {
namespace {

using Entries = std::array<int, 3>;  // values, indexes, chars

// The library must read the step's own parameters as these, and keep a flat state of the step's size.
template <class State, class Parameters, size_t Inputs, size_t Targets>
void check_layout(detail::Step<State, Parameters, Inputs, Targets> typed, const std::string& name,
                  const Entries& state, const Values& values = {}, const std::vector<Index>& indexes = {}) {
  CAPTURE(name);
  const colltool_rtop_step step = typed.prepare();
  CHECK(step.op->vtbl->op_name == name);
  Values read_values(values.size());
  std::vector<Index> read_indexes(indexes.size());
  CHECK(RTOp_extract_op_state(step.op, values.size(), read_values.data(), indexes.size(), read_indexes.data(),
                              0, nullptr) == 0);
  CHECK(read_values == values);
  CHECK(read_indexes == indexes);

  Entries entries{};
  CHECK(RTOp_get_reduct_type_num_entries(step.op, &entries[0], &entries[1], &entries[2]) == 0);
  CHECK(entries == state);
  CHECK(ObjectType::reduction_of(*step.op).flat());
  CHECK((std::is_empty_v<State> ? 0 : sizeof(State)) == 8 * (state[0] + state[1]));
  CHECK(colltool_rtop_apply(1, &step, MPI_COMM_NULL) == 0);
}

TEST_CASE("the typed steps and the library agree on parameters and states") {
  Values x{1};
  constexpr Entries none{}, value{1, 0, 0}, index{0, 1, 0}, located{1, 1, 0};
  check_layout(sum(x), "sum", value);
  check_layout(dot(x, x), "dot", value);
  check_layout(exact_sum(x), "exact_sum", {1, 35, 0});
  check_layout(exact_dot(x, x), "exact_dot", {1, 68, 0});
  check_layout(norm_1(x), "norm_1", value);
  check_layout(norm_2(x), "norm_2", value);
  check_layout(norm_inf(x), "norm_inf", value);
  check_layout(weighted_norm_2(x, x), "weighted_norm_2", value);
  check_layout(min(x), "min", value);
  check_layout(max(x), "max", value);
  check_layout(min_index(x), "min_index", located);
  check_layout(max_index(x), "max_index", located);
  check_layout(min_index_above(2, x), "min_index_above", located, {2});
  check_layout(max_index_below(2, x), "max_index_below", located, {2});
  check_layout(max_abs_index(x), "max_abs_index", located);
  check_layout(count_nonzeros(x), "count_nonzeros", index);
  check_layout(count_nan_inf(x), "count_nan_inf", index);
  check_layout(find_nan_inf(x), "find_nan_inf", located);
  check_layout(get_element(2, x), "get_element", located, {}, {2});
  check_layout(max_step(2, x, x), "max_step", value, {2});

  check_layout(assign_scalar(2, x), "assign_scalar", none, {2});
  check_layout(assign(x, x), "assign", none);
  check_layout(set_element(2, 3, x), "set_element", none, {2}, {3});
  check_layout(add_scalar(2, x), "add_scalar", none, {2});
  check_layout(scale(2, x), "scale", none, {2});
  check_layout(axpy(2, x, x), "axpy", none, {2});
  check_layout(multiply(x, x, x), "multiply", none);
  check_layout(divide(x, x, x), "divide", none);
  check_layout(abs(x, x), "abs", none);
  check_layout(reciprocal(x, x), "reciprocal", none);
  check_layout(clamp(2, 3, x), "clamp", none, {2, 3});
  check_layout(clamp_between(x, x, x), "clamp_between", none);
  check_layout(linear_combination(5, {{6, x}, {7, x}}, x), "linear_combination", none, {5, 6, 7});
}

// Plain arrays, so that no change of a header can change both sides at once.
TEST_CASE("parameters of several members keep their order in memory") {
  const auto starts_with = [](const Named& named, const Values& expected) {
    return std::memcmp(named.op.obj_data, expected.data(), 8 * expected.size()) == 0;
  };
  CHECK(starts_with(Named("linear_combination", {5, 6, 7}), {3, 5, 6, 7}));
  CHECK(starts_with(Named("clamp", {2, 3}), {2, 3}));
  CHECK(starts_with(Named("set_element", {2}, {3}), {2, std::bit_cast<double>(Index{3})}));
}

TEST_CASE("the structs of RTOp.h keep their layouts") {
  using Places = std::vector<size_t>;
  using Vector = RTOp_SubVector;
  using Mutable = RTOp_MutableSubVector;
  using Type = RTOp_obj_type_vtbl_t;
  using Kind = RTOp_RTOp_vtbl_t;
  using Step = colltool_rtop_step;
  CHECK(Places{offsetof(Vector, sub_dim), offsetof(Vector, values), offsetof(Vector, values_stride),
               sizeof(Vector)} == Places{8, 16, 24, 32});
  CHECK(Places{offsetof(Mutable, sub_dim), offsetof(Mutable, values), offsetof(Mutable, values_stride),
               sizeof(Mutable)} == Places{8, 16, 24, 32});
  CHECK(Places{offsetof(Type, obj_create), offsetof(Type, obj_reinit), offsetof(Type, obj_free),
               offsetof(Type, extract_state), offsetof(Type, load_state),
               sizeof(Type)} == Places{8, 16, 24, 32, 40, 48});
  CHECK(Places{offsetof(Kind, reduct_vtbl), offsetof(Kind, op_name), offsetof(Kind, reduct_obj_reinit),
               offsetof(Kind, apply_op), offsetof(Kind, reduce_reduct_objs), offsetof(Kind, get_reduct_op),
               offsetof(Kind, commutative), offsetof(Kind, coord_invariant),
               sizeof(Kind)} == Places{8, 16, 24, 32, 40, 48, 56, 60, 96});
  CHECK(Places{offsetof(RTOp_RTOp, vtbl), sizeof(RTOp_RTOp)} == Places{8, 16});
  CHECK(Places{offsetof(Step, num_vecs), offsetof(Step, vecs), offsetof(Step, num_targ_vecs),
               offsetof(Step, targ_vecs), offsetof(Step, reduct_obj),
               sizeof(Step)} == Places{8, 16, 24, 32, 40, 48});
}

}  // namespace
}  // namespace colltool::rtop::testing
