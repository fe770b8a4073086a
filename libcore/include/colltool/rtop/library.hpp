// Steps of the operator library, for doubles. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_RTOP_LIBRARY_HPP
#define COLLTOOL_RTOP_LIBRARY_HPP

#include <colltool/rtop/typed.hpp>

namespace colltool::rtop {

using Term = TermOf<double>;

inline auto sum(const Input& x) { return typed::sum(x); }
inline auto dot(const Input& x, const Input& y) { return typed::dot(x, y); }
inline auto exact_sum(const Input& x) { return typed::exact_sum(x); }
inline auto exact_dot(const Input& x, const Input& y) { return typed::exact_dot(x, y); }
inline auto norm_1(const Input& x) { return typed::norm_1(x); }
inline auto norm_2(const Input& x) { return typed::norm_2(x); }
inline auto norm_inf(const Input& x) { return typed::norm_inf(x); }
inline auto weighted_norm_2(const Input& w, const Input& x) { return typed::weighted_norm_2(w, x); }
inline auto min(const Input& x) { return typed::min(x); }
inline auto max(const Input& x) { return typed::max(x); }
inline auto min_index(const Input& x) { return typed::min_index(x); }
inline auto max_index(const Input& x) { return typed::max_index(x); }
inline auto min_index_above(double bound, const Input& x) { return typed::min_index_above(bound, x); }
inline auto max_index_below(double bound, const Input& x) { return typed::max_index_below(bound, x); }
inline auto max_abs_index(const Input& x) { return typed::max_abs_index(x); }
inline auto count_nonzeros(const Input& x) { return typed::count_nonzeros(x); }
inline auto count_nan_inf(const Input& x) { return typed::count_nan_inf(x); }
inline auto find_nan_inf(const Input& x) { return typed::find_nan_inf(x); }
inline auto get_element(Index index, const Input& x) { return typed::get_element(index, x); }
inline auto max_step(double bound, const Input& x, const Input& d) { return typed::max_step(bound, x, d); }

// As everywhere, parameters come first, then inputs, then the target.
inline auto assign_scalar(double a, const Target& z) { return typed::assign_scalar(a, z); }
inline auto assign(const Input& x, const Target& z) { return typed::assign(x, z); }
inline auto set_element(double a, Index index, const Target& z) { return typed::set_element(a, index, z); }
inline auto add_scalar(double a, const Target& z) { return typed::add_scalar(a, z); }
inline auto scale(double a, const Target& z) { return typed::scale(a, z); }
inline auto axpy(double a, const Input& x, const Target& z) { return typed::axpy(a, x, z); }
inline auto multiply(const Input& x, const Input& y, const Target& z) { return typed::multiply(x, y, z); }
inline auto divide(const Input& x, const Input& y, const Target& z) { return typed::divide(x, y, z); }
inline auto abs(const Input& x, const Target& z) { return typed::abs(x, z); }
inline auto reciprocal(const Input& x, const Target& z) { return typed::reciprocal(x, z); }
inline auto clamp(double lower, double upper, const Target& z) { return typed::clamp(lower, upper, z); }
inline auto clamp_between(const Input& lower, const Input& upper, const Target& z) {
  return typed::clamp_between(lower, upper, z);
}

// z = b z + the terms, as in linear_combination(b, {{a, x}, {c, y}}, z).
template <size_t Count>
auto linear_combination(double b, const Term (&terms)[Count], const Target& z) {
  return typed::linear_combination(b, terms, z);
}

}  // namespace colltool::rtop
#endif
