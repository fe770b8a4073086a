// The transformations. None fuses a multiplication with an addition, so an element's result depends
// neither on the processor nor on the partition.
#include <colltool/rtop/layouts.hpp>
#include <cstdlib>

#include "rtop/library/blocks.hpp"
#include "rtop/library/library.hpp"

namespace colltool::rtop {
namespace {

// The target stands in for the first input that the operator lacks.
template <Kernels::Map Kernels::*Kernel, int Inputs>
struct Mapped : Builtin<Inputs, 1> {
  static void map(const Chunk& chunk, double a, double b) {
    for_each_block<Mapped>(chunk, any_length, [&](Operands block, Index) {
      if (Inputs < 2) (Inputs == 0 ? block.x : block.y) = block.z;
      block.a = a;
      block.b = b;
      (kernels().*Kernel)(block);
    });
  }
  static void apply_chunk(const Chunk& chunk) { map(chunk, 0, 0); }
};

template <Kernels::Map Kernels::*Kernel, int Inputs>
struct MappedWithScalar : Mapped<Kernel, Inputs> {
  using Parameters = double;
  double a;
  void apply_chunk(const Chunk& chunk) const { this->map(chunk, a, 1); }
};

struct AssignScalar : MappedWithScalar<&Kernels::fill, 0> {
  static constexpr const char* name = "assign_scalar";
};
struct AddScalar : MappedWithScalar<&Kernels::shift, 0> {
  static constexpr const char* name = "add_scalar";
};
struct Scale : MappedWithScalar<&Kernels::scale, 0> {
  static constexpr const char* name = "scale";
};
struct Axpy : MappedWithScalar<&Kernels::axpby, 1> {
  static constexpr const char* name = "axpy";
};
struct Assign : Mapped<&Kernels::copy, 1> {
  static constexpr const char* name = "assign";
};
struct Multiply : Mapped<&Kernels::multiply, 2> {
  static constexpr const char* name = "multiply";
};
struct Divide : Mapped<&Kernels::divide, 2> {
  static constexpr const char* name = "divide";
};
struct Abs : Mapped<&Kernels::magnitude, 1> {
  static constexpr const char* name = "abs";
};
struct Reciprocal : Mapped<&Kernels::reciprocal, 1> {
  static constexpr const char* name = "reciprocal";
};
struct ClampBetween : Mapped<&Kernels::clamp_between, 2> {
  static constexpr const char* name = "clamp_between";
};

struct Clamp : Mapped<&Kernels::clamp, 0> {
  static constexpr const char* name = "clamp";
  using Parameters = std::array<double, 2>;
  Parameters bounds;
  void apply_chunk(const Chunk& chunk) const { map(chunk, bounds[0], bounds[1]); }
};

struct SetElement : Builtin<0, 1, false> {
  static constexpr const char* name = "set_element";
  using Parameters = Located;
  Located element;
  void apply_chunk(const Chunk& chunk) const {
    if (double* z = find_element(*chunk.targets, element.index)) *z = element.value;
  }
};

}  // namespace

// The linear combination's parameters vary in number, so in memory that number comes before them. The
// C++ step lays them out likewise.
int count_coefficients(const void* parameters) {
  return parameters != nullptr ? static_cast<int>(*static_cast<const double*>(parameters)) : 0;
}

constinit const RTOp_obj_type_vtbl_t coefficient_list{
    .get_obj_type_num_entries =
        [](auto*, const void* parameters, int* values, int* indexes, int* chars) {
          *values = count_coefficients(parameters);
          *indexes = *chars = 0;
          return 0;
        },
    .obj_free =
        [](auto*, const void*, void** list) {
          std::free(*list);
          return 0;
        },
    .extract_state =
        [](auto*, const void*, void* list, int count, double* values, int, Index*, int, char*) {
          std::copy_n(static_cast<const double*>(list) + 1, count, values);
          return 0;
        },
    .load_state =
        [](auto*, const void*, int count, const double* values, int indexes, const Index*, int chars,
           const char*, void** list) {
          if (count < 1 || indexes != 0 || chars != 0) return RTOp_ERR_INVALID_COUNTS;
          auto* resized = static_cast<double*>(std::realloc(*list, (size_t{1} + count) * sizeof(double)));
          if (resized == nullptr) return RTOp_ERR_NO_MEMORY;
          resized[0] = count;
          std::copy_n(values, count, resized + 1);
          *list = resized;
          return 0;
        },
};

namespace {

// Only the last term writes to the target, which may be any of the inputs.
void combine_block(const double* coefficients, const RTOp_SubVector* inputs, int count, Index begin,
                   Index size, double* z) {
  const double b = coefficients[0];
  const auto length = static_cast<size_t>(size);
  if (count == 0) return (b == 0 ? kernels().fill : kernels().scale)({length, z, nullptr, z, b});
  Block input;
  alignas(64) double partial[block_length];
  for (int k = 0; k < count; ++k) {
    const Operands term{length,
                        input.read(inputs[k], begin, size),
                        k == 0 ? z : partial,
                        k == count - 1 ? z : partial,
                        coefficients[1 + k],
                        k == 0 ? b : 1};
    (term.b == 0 ? kernels().scale : kernels().axpby)(term);
  }
}

int combine_linearly(const RTOp_RTOp_vtbl_t*, const void* parameters, int num_vecs,
                     const RTOp_SubVector* vecs, int num_targ_vecs, const RTOp_MutableSubVector* target,
                     RTOp_ReductTarget) {
  if (parameters == nullptr) return RTOp_ERR_INVALID_USAGE;
  if (num_vecs != count_coefficients(parameters) - 1) return RTOp_ERR_INVALID_NUM_VECS;
  if (num_targ_vecs != 1) return RTOp_ERR_INVALID_NUM_TARG_VECS;
  for_each_block<Builtin<0, 1>>({0, target->sub_dim, vecs, target}, block_length,
                                [&](const Operands& block, Index begin) {
                                  combine_block(static_cast<const double*>(parameters) + 1, vecs, num_vecs,
                                                begin, static_cast<Index>(block.size), block.z);
                                });
  return 0;
}

constexpr RTOp_RTOp_vtbl_t linear_combination_table{.obj_data_vtbl = &coefficient_list,
                                                    .op_name = "linear_combination",
                                                    .apply_op = combine_linearly,
                                                    .coord_invariant = 1};

}  // namespace

Tables transforming_operators() {
  Tables tables = tables_of<AssignScalar, Assign, SetElement, AddScalar, Scale, Axpy, Multiply, Divide, Abs,
                            Reciprocal, Clamp, ClampBetween>();
  tables.push_back(&linear_combination_table);
  return tables;
}

}  // namespace colltool::rtop
