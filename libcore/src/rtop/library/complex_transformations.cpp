// The transformations of complex doubles.
#include <colltool/rtop/typed.hpp>

#include "rtop/library/complex.hpp"

namespace colltool::rtop {
namespace {

// The arguments of `transform` tell the numbers of vectors.
template <detail::Name Which>
struct Elementwise : Builtin<0, 1> {
  static constexpr const char* name = Which.text;
};

template <detail::Name Which>
struct WithComplexScalar : Elementwise<Which> {
  using Parameters = std::array<double, 2>;
  Complex a;
};

struct AssignComplexScalar : WithComplexScalar<"assign_scalar"> {
  void transform(Index, Complex& z) const { z = a; }
};
struct AddComplexScalar : WithComplexScalar<"add_scalar"> {
  void transform(Index, Complex& z) const { z += a; }
};
struct ScaleComplex : WithComplexScalar<"scale"> {
  void transform(Index, Complex& z) const { z *= a; }
};
struct ComplexAxpy : WithComplexScalar<"axpy"> {
  void transform(Index, Complex x, Complex& z) const { z += a * x; }
};
struct AssignComplex : Elementwise<"assign"> {
  static void transform(Index, Complex x, Complex& z) { z = x; }
};
struct MultiplyComplex : Elementwise<"multiply"> {
  static void transform(Index, Complex x, Complex y, Complex& z) { z = x * y; }
};
struct DivideComplex : Elementwise<"divide"> {
  static void transform(Index, Complex x, Complex y, Complex& z) { z = x / y; }
};
struct ComplexReciprocal : Elementwise<"reciprocal"> {
  static void transform(Index, Complex x, Complex& z) { z = 1.0 / x; }
};
struct Modulus : Elementwise<"abs"> {
  static void transform(Index, Complex x, double& z) { z = modulus(x); }
};

struct SetComplexElement : Builtin<0, 1, false> {
  static constexpr const char* name = "set_element";
  using Parameters = LocatedComplex;
  LocatedComplex element;
  void apply_chunk(const ChunkOf<Complex>& chunk) const {
    if (Complex* z = find_element(*chunk.targets, element.index)) *z = element.value;
  }
};

int combine_complex(const RTOp_RTOp_vtbl_t*, const void* parameters, int num_vecs, const RTOp_SubVector* vecs,
                    int num_targ_vecs, const RTOp_MutableSubVector* target, RTOp_ReductTarget) {
  if (parameters == nullptr) return RTOp_ERR_INVALID_USAGE;
  if (2 * (Index{num_vecs} + 1) != count_coefficients(parameters)) return RTOp_ERR_INVALID_NUM_VECS;
  if (num_targ_vecs != 1) return RTOp_ERR_INVALID_NUM_TARG_VECS;
  const auto at = [](const double* pairs, Index position) {
    return Complex(pairs[2 * position], pairs[2 * position + 1]);
  };
  const double* coefficients = static_cast<const double*>(parameters) + 1;
  const Complex b = at(coefficients, 0);
  for (Index k = 0; k < target->sub_dim; ++k) {
    Complex& z = detail::recast<Complex>(*target).values[k * target->values_stride];
    Complex total = b == 0.0 ? Complex() : b * z;
    for (int i = 0; i < num_vecs; ++i)
      total += at(coefficients, 1 + i) * at(vecs[i].values, k * vecs[i].values_stride);
    z = total;
  }
  return 0;
}

constexpr RTOp_RTOp_vtbl_t complex_combination_table{.obj_data_vtbl = &coefficient_list,
                                                     .op_name = "linear_combination",
                                                     .apply_op = combine_complex,
                                                     .coord_invariant = 1,
                                                     .reserved = {"z"}};

}  // namespace

Tables complex_transformations() {
  Tables tables = tables_of<AssignComplexScalar, AddComplexScalar, ScaleComplex, ComplexAxpy, AssignComplex,
                            MultiplyComplex, DivideComplex, ComplexReciprocal, Modulus, SetComplexElement>();
  tables.push_back(&complex_combination_table);
  return tables;
}

}  // namespace colltool::rtop
