// Steps of the operator library, for elements of any type. Include <colltool/colltool.hpp> instead of this
// file.
#ifndef COLLTOOL_RTOP_TYPED_HPP
#define COLLTOOL_RTOP_TYPED_HPP

#include <colltool/rtop/layouts.hpp>
#include <colltool/rtop/step.hpp>
#include <cstring>

namespace colltool::rtop {
namespace detail {

template <size_t Size>
struct Name {
  constexpr Name(const char (&literal)[Size]) {
    for (size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }
  char text[Size];
};

template <Name Which, class T = double>
const RTOp_RTOp_vtbl_t* registered() {
  static const RTOp_RTOp_vtbl_t* const kind = [] {
    const RTOp_RTOp_vtbl_t* found = nullptr;
    check(colltool_rtop_lookup_typed(Which.text, letter_of<T>, &found));
    return found;
  }();
  return kind;
}

template <class Vector>
auto element_of() {
  if constexpr (requires(Vector vector) { vector.data(); }) {
    return std::remove_cvref_t<decltype(*std::declval<Vector>().data())>{};
  } else {
    return std::remove_cvref_t<decltype(*std::declval<Vector>().values)>{};
  }
}

// The types that go with a container or view.
template <class Vector>
using Element = decltype(element_of<std::remove_cvref_t<Vector>&>());
template <class Vector>
using RealElement = decltype(std::real(Element<Vector>{}));
template <class Vector>
concept Typed = letter_of<Element<Vector>> != '\0';
template <class Vector>
concept Real = Typed<Vector> && std::is_floating_point_v<Element<Vector>>;
template <class Vector>
using InputLike = InputOf<Element<Vector>>;
template <class Vector>
using Scalar = std::conditional_t<Real<Vector>, double, std::complex<double>>;
template <class Vector>
using LocatedIn = std::conditional_t<Real<Vector>, Located, LocatedComplex>;
template <class Vector, class Part>
using SumOf = std::conditional_t<Real<Vector>, Part, ComplexState<Part>>;

// The operator is the one for X's elements.
template <Name Which, class State, class X, class Parameters = Nothing, class... Inputs>
auto reduction(const Parameters& parameters, const Inputs&... inputs) {
  return Step<State, Parameters, sizeof...(Inputs), 0>(registered<Which, Element<X>>(), parameters,
                                                       inputs...);
}

template <Name Which, class State, class Parameters = Nothing, class X>
auto unary_reduction(const Parameters& parameters, const X& x) {
  return reduction<Which, State, X>(parameters, InputLike<X>(x));
}

template <Name Which, class Parameters = Nothing, class Z, class... Inputs>
auto transformation(const Parameters& parameters, Z& z, const Inputs&... inputs) {
  return Step<Nothing, Parameters, sizeof...(Inputs), 1>(registered<Which, Element<Z>>(), parameters,
                                                         inputs..., TargetOf<Element<Z>>(z));
}

}  // namespace detail

template <class T>
struct TermOf {
  detail::Scalar<InputOf<T>> coefficient;
  InputOf<T> vector;
};

// Apart from the steps for doubles, since programs pass those by name, which overloads would forbid.
namespace typed {

using namespace colltool::rtop;

template <detail::Typed X>
auto sum(const X& x) {
  return detail::unary_reduction<"sum", detail::SumOf<X, double>>({}, x);
}
template <detail::Typed X>
auto dot(const X& x, const detail::InputLike<X>& y) {
  return detail::reduction<"dot", detail::SumOf<X, double>, X>({}, detail::InputLike<X>(x), y);
}
template <detail::Typed X>
auto exact_sum(const X& x) {
  return detail::unary_reduction<"exact_sum", detail::SumOf<X, detail::ExactSumState>>({}, x);
}
template <detail::Typed X>
auto exact_dot(const X& x, const detail::InputLike<X>& y) {
  return detail::reduction<"exact_dot", detail::SumOf<X, detail::ExactDotState>, X>(
      {}, detail::InputLike<X>(x), y);
}
template <detail::Typed X>
auto norm_1(const X& x) {
  return detail::unary_reduction<"norm_1", double>({}, x);
}
template <detail::Typed X>
auto norm_2(const X& x) {
  return detail::unary_reduction<"norm_2", double>({}, x);
}
template <detail::Typed X>
auto norm_inf(const X& x) {
  return detail::unary_reduction<"norm_inf", double>({}, x);
}
template <detail::Typed X>
auto weighted_norm_2(const InputOf<detail::RealElement<X>>& w, const X& x) {
  return detail::reduction<"weighted_norm_2", double, X>({}, w, detail::InputLike<X>(x));
}
template <detail::Typed X>
auto max_abs_index(const X& x) {
  return detail::unary_reduction<"max_abs_index", detail::LocatedIn<X>>({}, x);
}
template <detail::Typed X>
auto count_nonzeros(const X& x) {
  return detail::unary_reduction<"count_nonzeros", Index>({}, x);
}
template <detail::Typed X>
auto count_nan_inf(const X& x) {
  return detail::unary_reduction<"count_nan_inf", Index>({}, x);
}
template <detail::Typed X>
auto find_nan_inf(const X& x) {
  return detail::unary_reduction<"find_nan_inf", detail::LocatedIn<X>>({}, x);
}
template <detail::Typed X>
auto get_element(Index index, const X& x) {
  return detail::unary_reduction<"get_element", detail::LocatedIn<X>>(index, x);
}

// Complex numbers have no order.
template <detail::Real X>
auto min(const X& x) {
  return detail::unary_reduction<"min", double>({}, x);
}
template <detail::Real X>
auto max(const X& x) {
  return detail::unary_reduction<"max", double>({}, x);
}
template <detail::Real X>
auto min_index(const X& x) {
  return detail::unary_reduction<"min_index", Located>({}, x);
}
template <detail::Real X>
auto max_index(const X& x) {
  return detail::unary_reduction<"max_index", Located>({}, x);
}
template <detail::Real X>
auto min_index_above(double bound, const X& x) {
  return detail::unary_reduction<"min_index_above", Located>(bound, x);
}
template <detail::Real X>
auto max_index_below(double bound, const X& x) {
  return detail::unary_reduction<"max_index_below", Located>(bound, x);
}
template <detail::Real X>
auto max_step(double bound, const X& x, const detail::InputLike<X>& d) {
  return detail::reduction<"max_step", double, X>(bound, detail::InputLike<X>(x), d);
}
template <detail::Real Z>
auto clamp(double lower, double upper, Z&& z) {
  return detail::transformation<"clamp">(std::array{lower, upper}, z);
}
template <detail::Real Z>
auto clamp_between(const detail::InputLike<Z>& lower, const detail::InputLike<Z>& upper, Z&& z) {
  return detail::transformation<"clamp_between">({}, z, lower, upper);
}

template <detail::Typed Z>
auto assign_scalar(detail::Scalar<Z> a, Z&& z) {
  return detail::transformation<"assign_scalar">(a, z);
}
template <detail::Typed Z>
auto assign(const detail::InputLike<Z>& x, Z&& z) {
  return detail::transformation<"assign">({}, z, x);
}
template <detail::Typed Z>
auto set_element(detail::Scalar<Z> a, Index index, Z&& z) {
  return detail::transformation<"set_element">(detail::LocatedIn<Z>{a, index}, z);
}
template <detail::Typed Z>
auto add_scalar(detail::Scalar<Z> a, Z&& z) {
  return detail::transformation<"add_scalar">(a, z);
}
template <detail::Typed Z>
auto scale(detail::Scalar<Z> a, Z&& z) {
  return detail::transformation<"scale">(a, z);
}
template <detail::Typed Z>
auto axpy(detail::Scalar<Z> a, const detail::InputLike<Z>& x, Z&& z) {
  return detail::transformation<"axpy">(a, z, x);
}
template <detail::Typed Z>
auto multiply(const detail::InputLike<Z>& x, const detail::InputLike<Z>& y, Z&& z) {
  return detail::transformation<"multiply">({}, z, x, y);
}
template <detail::Typed Z>
auto divide(const detail::InputLike<Z>& x, const detail::InputLike<Z>& y, Z&& z) {
  return detail::transformation<"divide">({}, z, x, y);
}
template <detail::Typed Z>
auto reciprocal(const detail::InputLike<Z>& x, Z&& z) {
  return detail::transformation<"reciprocal">({}, z, x);
}
template <detail::Typed X>
auto abs(const X& x, const TargetOf<detail::RealElement<X>>& z) {
  return detail::Step<detail::Nothing, detail::Nothing, 1, 1>(detail::registered<"abs", detail::Element<X>>(),
                                                              {}, detail::InputLike<X>(x), z);
}

template <detail::Typed Z, size_t Count>
auto linear_combination(detail::Scalar<Z> b, const TermOf<detail::Element<Z>> (&terms)[Count], Z&& z) {
  return [&]<size_t... K>(std::index_sequence<K...>) {
    // In memory this operator's parameters are preceded by their number, in doubles.
    const detail::Scalar<Z> coefficients[] = {b, terms[K].coefficient...};
    constexpr size_t doubles = (Count + 1) * (detail::Real<Z> ? 1 : 2);
    std::array<double, 1 + doubles> parameters{doubles};
    std::memcpy(&parameters[1], coefficients, sizeof coefficients);
    return detail::transformation<"linear_combination">(parameters, z, terms[K].vector...);
  }(std::make_index_sequence<Count>{});
}

}  // namespace typed
}  // namespace colltool::rtop
#endif
