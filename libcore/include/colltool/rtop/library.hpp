// Steps of the operator library. Include <colltool/colltool.hpp> instead of this file.
//
// Programs hand these parameters and states to the library's operators in place, so their layouts are part of
// the ABI. An operator that needs another layout needs another name.
#ifndef COLLTOOL_RTOP_LIBRARY_HPP
#define COLLTOOL_RTOP_LIBRARY_HPP

#include <colltool/rtop/step.hpp>

namespace colltool::rtop {

struct Located {
  double value;
  Index index;  // 0 if there is no such element
};

struct Term {
  double coefficient;
  Input vector;
};

namespace detail {

// The state of an exact sum: a two's complement integer, lowest limb first, in units of 2^Lowest.
template <size_t Limbs, int Lowest>
struct ExactState {
  double rounded;
  Index not_finite;  // a bit each for terms that were +infinity (1), -infinity (2) and NaN (4)
  Index limbs[Limbs];
  double result() const { return rounded; }
};
using ExactSumState = ExactState<34, -1074>;
using ExactDotState = ExactState<67, -2148>;

template <size_t Size>
struct Name {
  constexpr Name(const char (&literal)[Size]) {
    for (size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }
  char text[Size];
};

template <Name Which>
const RTOp_RTOp_vtbl_t* registered() {
  static const RTOp_RTOp_vtbl_t* const kind = [] {
    const RTOp_RTOp_vtbl_t* found = nullptr;
    check(RTOp_Server_lookup_vtbl(Which.text, &found));
    return found;
  }();
  return kind;
}

template <Name Which, class State = double, class Parameters = Nothing, class... Inputs>
auto reduction(const Parameters& parameters, const Inputs&... inputs) {
  return Step<State, Parameters, sizeof...(Inputs), 0>(registered<Which>(), parameters, inputs...);
}

template <Name Which, class Parameters = Nothing, class... Inputs>
auto transformation(const Parameters& parameters, const Target& z, const Inputs&... inputs) {
  return Step<Nothing, Parameters, sizeof...(Inputs), 1>(registered<Which>(), parameters, inputs..., z);
}

}  // namespace detail

inline auto sum(const Input& x) { return detail::reduction<"sum">({}, x); }
inline auto dot(const Input& x, const Input& y) { return detail::reduction<"dot">({}, x, y); }
inline auto exact_sum(const Input& x) { return detail::reduction<"exact_sum", detail::ExactSumState>({}, x); }
inline auto exact_dot(const Input& x, const Input& y) {
  return detail::reduction<"exact_dot", detail::ExactDotState>({}, x, y);
}
inline auto norm_1(const Input& x) { return detail::reduction<"norm_1">({}, x); }
inline auto norm_2(const Input& x) { return detail::reduction<"norm_2">({}, x); }
inline auto norm_inf(const Input& x) { return detail::reduction<"norm_inf">({}, x); }
inline auto weighted_norm_2(const Input& w, const Input& x) {
  return detail::reduction<"weighted_norm_2">({}, w, x);
}
inline auto min(const Input& x) { return detail::reduction<"min">({}, x); }
inline auto max(const Input& x) { return detail::reduction<"max">({}, x); }
inline auto min_index(const Input& x) { return detail::reduction<"min_index", Located>({}, x); }
inline auto max_index(const Input& x) { return detail::reduction<"max_index", Located>({}, x); }
inline auto min_index_above(double bound, const Input& x) {
  return detail::reduction<"min_index_above", Located>(bound, x);
}
inline auto max_index_below(double bound, const Input& x) {
  return detail::reduction<"max_index_below", Located>(bound, x);
}
inline auto max_abs_index(const Input& x) { return detail::reduction<"max_abs_index", Located>({}, x); }
inline auto count_nonzeros(const Input& x) { return detail::reduction<"count_nonzeros", Index>({}, x); }
inline auto count_nan_inf(const Input& x) { return detail::reduction<"count_nan_inf", Index>({}, x); }
inline auto find_nan_inf(const Input& x) { return detail::reduction<"find_nan_inf", Located>({}, x); }
inline auto get_element(Index index, const Input& x) {
  return detail::reduction<"get_element", Located>(index, x);
}
inline auto max_step(double bound, const Input& x, const Input& d) {
  return detail::reduction<"max_step">(bound, x, d);
}

// As everywhere, parameters come first, then inputs, then the target.
inline auto assign_scalar(double a, const Target& z) { return detail::transformation<"assign_scalar">(a, z); }
inline auto assign(const Input& x, const Target& z) { return detail::transformation<"assign">({}, z, x); }
inline auto set_element(double a, Index index, const Target& z) {
  return detail::transformation<"set_element">(Located{a, index}, z);
}
inline auto add_scalar(double a, const Target& z) { return detail::transformation<"add_scalar">(a, z); }
inline auto scale(double a, const Target& z) { return detail::transformation<"scale">(a, z); }
inline auto axpy(double a, const Input& x, const Target& z) {
  return detail::transformation<"axpy">(a, z, x);
}
inline auto multiply(const Input& x, const Input& y, const Target& z) {
  return detail::transformation<"multiply">({}, z, x, y);
}
inline auto divide(const Input& x, const Input& y, const Target& z) {
  return detail::transformation<"divide">({}, z, x, y);
}
inline auto abs(const Input& x, const Target& z) { return detail::transformation<"abs">({}, z, x); }
inline auto reciprocal(const Input& x, const Target& z) {
  return detail::transformation<"reciprocal">({}, z, x);
}
inline auto clamp(double lower, double upper, const Target& z) {
  return detail::transformation<"clamp">(std::array{lower, upper}, z);
}
inline auto clamp_between(const Input& lower, const Input& upper, const Target& z) {
  return detail::transformation<"clamp_between">({}, z, lower, upper);
}

// z = b z + the terms, as in linear_combination(b, {{a, x}, {c, y}}, z).
template <size_t Count>
auto linear_combination(double b, const Term (&terms)[Count], const Target& z) {
  return [&]<size_t... K>(std::index_sequence<K...>) {
    // In memory this operator's parameters are preceded by their number.
    const std::array<double, Count + 2> parameters{Count + 1, b, terms[K].coefficient...};
    return detail::transformation<"linear_combination">(parameters, z, terms[K].vector...);
  }(std::make_index_sequence<Count>{});
}

}  // namespace colltool::rtop
#endif
