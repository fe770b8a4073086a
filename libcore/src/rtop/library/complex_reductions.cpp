// The reductions of complex doubles. Sums and 2-norms hand the parts of the elements to the real operators.
#include <cmath>
#include <colltool/rtop/typed.hpp>

#include "reduce/scalar.hpp"
#include "rtop/library/complex.hpp"

namespace colltool::rtop {
namespace {

// Short enough to stay in the nearest cache from one part to the other.
constexpr Index complex_stretch = 512;

template <detail::Name Real, class... Vectors>
void apply_real(void* state, const Vectors&... vectors) {
  const RTOp_RTOp_vtbl_t* table = detail::registered<Real>();
  const RTOp_SubVector inputs[] = {vectors...};
  check(table->apply_op(table, nullptr, sizeof...(Vectors), inputs, 0, nullptr, state));
}

template <detail::Name Real>
void merge_real(const void* in, void* inout) {
  const RTOp_RTOp_vtbl_t* table = detail::registered<Real>();
  check(table->reduce_reduct_objs(table, nullptr, const_cast<void*>(in), inout));
}

template <class Visit>
void for_each_stretch(const Chunk& chunk, const Visit& visit) {
  for (Index begin = 0; begin < chunk.size; begin += complex_stretch)
    visit(begin, std::min(complex_stretch, chunk.size - begin));
}

// The real (0) or imaginary (1) parts of a stretch.
Input parts_of(const RTOp_SubVector& x, int part, Index begin, Index size) {
  return {x.values + 2 * begin * x.values_stride + part, size, 0, 2 * x.values_stride};
}

// A stretch as a row of pairs: itself if it is one, and otherwise a copy in `room`.
Input pairs_of(const RTOp_SubVector& x, Index begin, Index size, double* room) {
  if (x.values_stride == 1) return {x.values + 2 * begin, 2 * size};
  for (Index k = 0; k < size; ++k) std::copy_n(x.values + 2 * (begin + k) * x.values_stride, 2, room + 2 * k);
  return {room, 2 * size};
}

template <detail::Name Real, class Part, int Inputs>
struct ComplexSum : Builtin<Inputs> {
  static constexpr const char* name = Real.text;
  static constexpr const char* letters = "z";
  using State = detail::ComplexState<Part>;

  static State identity() { return {}; }
  static void merge(const State& in, State& inout) {
    merge_real<Real>(&in.real, &inout.real);
    merge_real<Real>(&in.imaginary, &inout.imaginary);
  }
  static void apply_chunk(State& total, const Chunk& chunk) {
    for_each_stretch(chunk, [&](Index begin, Index size) {
      if constexpr (Inputs == 1) {
        apply_real<Real>(&total.real, parts_of(*chunk.inputs, 0, begin, size));
        apply_real<Real>(&total.imaginary, parts_of(*chunk.inputs, 1, begin, size));
      } else {
        // As pairs, x . y is the real part of conj(x) y, and x . (-i y) the imaginary one.
        double room[2][2 * complex_stretch];
        const Input x = pairs_of(chunk.inputs[0], begin, size, room[0]);
        const Input y = pairs_of(chunk.inputs[1], begin, size, room[1]);
        apply_real<Real>(&total.real, x, y);
        for (Index k = 0; k < 2 * size; k += 2) {
          const double real = y.values[k];
          room[1][k] = y.values[k + 1];
          room[1][k + 1] = -real;
        }
        apply_real<Real>(&total.imaginary, x, Input(room[1], 2 * size));
      }
    });
  }
};

template <detail::Name Real, int Inputs>
struct ComplexNorm2 : Builtin<Inputs> {
  static constexpr const char* name = Real.text;
  static constexpr const char* letters = Inputs == 1 ? "z" : "dz";

  static double identity() { return 0; }
  static void merge(const double& in, double& inout) { merge_real<Real>(&in, &inout); }
  static void apply_chunk(double& norm, const Chunk& chunk) {
    const RTOp_SubVector& first = chunk.inputs[0];
    for_each_stretch(chunk, [&](Index begin, Index size) {
      if constexpr (Inputs == 1) {
        double room[2 * complex_stretch];
        apply_real<Real>(&norm, pairs_of(first, begin, size, room));
      } else {
        const Input weights(first.values + begin * first.values_stride, size, 0, first.values_stride);
        for (const int part : {0, 1})
          apply_real<Real>(&norm, weights, parts_of(chunk.inputs[1], part, begin, size));
      }
    });
  }
};

bool is_nan_or_inf(Complex x) { return !std::isfinite(x.real()) || !std::isfinite(x.imag()); }
Index count_if_nonzero(Complex x) { return x != 0.0; }
Index count_if_nan_or_inf(Complex x) { return is_nan_or_inf(x); }

// Folds one number of each element.
template <detail::Name Which, auto Measure, reduce::Operation Op = reduce::Operation::sum>
struct Measured : Builtin<1> {
  static constexpr const char* name = Which.text;
  using Total = decltype(Measure({}));
  static Total identity() { return 0; }
  static void merge(const Total& in, Total& inout) {
    inout = Op == reduce::Operation::sum ? in + inout : reduce::extreme<false>(in, inout);
  }
  static void accumulate(Total& total, Index, Complex x) { merge(Measure(x), total); }
};

// Keeps the element with the lowest index among those offered.
struct FirstComplex : Builtin<1, 0, false> {
  static LocatedComplex identity() { return {}; }
  static void merge(const LocatedComplex& in, LocatedComplex& inout) {
    if (in.index != 0 && (inout.index == 0 || in.index < inout.index)) inout = in;
  }
};

struct FindComplexNanInf : FirstComplex {
  static constexpr const char* name = "find_nan_inf";
  static void accumulate(LocatedComplex& first, Index index, Complex x) {
    if (is_nan_or_inf(x)) merge({x, index}, first);
  }
};

struct GetComplexElement : FirstComplex {
  static constexpr const char* name = "get_element";
  using Parameters = Index;
  Index index;
  void apply_chunk(LocatedComplex& found, const ChunkOf<Complex>& chunk) const {
    if (const Complex* x = find_element(*chunk.inputs, index)) found = {*x, index};
  }
};

struct MaxModulusIndex : FirstComplex {
  static constexpr const char* name = "max_abs_index";
  static void merge(const LocatedComplex& in, LocatedComplex& inout) {
    Located best{modulus(inout.value), inout.index};
    const Located offered{modulus(in.value), in.index};
    merge_real<"max_abs_index">(&offered, &best);
    if (best.index != inout.index) inout = in;
  }
  static void apply_chunk(LocatedComplex& total, const ChunkOf<Complex>& chunk) {
    const auto& x = *chunk.inputs;
    Located best{0, 0};
    for_each_stretch({chunk.offset, chunk.size}, [&](Index begin, Index size) {
      double moduli[complex_stretch];
      for (Index k = 0; k < size; ++k) moduli[k] = modulus(x.values[(begin + k) * x.values_stride]);
      apply_real<"max_abs_index">(&best, Input(moduli, size, chunk.offset + begin));
    });
    if (const Complex* found = find_element(x, best.index)) merge({*found, best.index}, total);
  }
};

}  // namespace

Tables complex_reductions() {
  return tables_of<
      ComplexSum<"sum", double, 1>, ComplexSum<"dot", double, 2>,
      ComplexSum<"exact_sum", detail::ExactSumState, 1>, ComplexSum<"exact_dot", detail::ExactDotState, 2>,
      ComplexNorm2<"norm_2", 1>, ComplexNorm2<"weighted_norm_2", 2>, Measured<"norm_1", modulus>,
      Measured<"norm_inf", modulus, reduce::Operation::max>, Measured<"count_nonzeros", count_if_nonzero>,
      Measured<"count_nan_inf", count_if_nan_or_inf>, FindComplexNanInf, GetComplexElement,
      MaxModulusIndex>();
}

}  // namespace colltool::rtop
