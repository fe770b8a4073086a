// What the operators on complex doubles share.
#pragma once

#include <cmath>
#include <complex>

#include "rtop/library/library.hpp"

namespace colltool::rtop {

using Complex = std::complex<double>;

// Unlike std::abs it is quick for ordinary numbers, and an infinite part hides no NaN.
inline double modulus(Complex x) {
  const double squares = x.real() * x.real() + x.imag() * x.imag();
  if (std::isnan(squares) || is_trustworthy(squares)) return std::sqrt(squares);
  return std::hypot(x.real(), x.imag());
}

}  // namespace colltool::rtop
