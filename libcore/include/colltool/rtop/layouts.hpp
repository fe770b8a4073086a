// The parameters and states of the operator library. Include <colltool/colltool.hpp> instead of this file.
//
// Programs hand these to the library's operators in place, so their layouts are part of the ABI. An operator
// that needs another layout needs another name.
#ifndef COLLTOOL_RTOP_LAYOUTS_HPP
#define COLLTOOL_RTOP_LAYOUTS_HPP

#include <colltool/rtop/vector.hpp>

namespace colltool::rtop {

struct Located {
  double value;
  Index index;  // 0 if there is no such element
};

struct LocatedComplex {
  std::complex<double> value;
  Index index;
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

// The state of a complex sum, whose parts are real sums.
template <class Part>
struct ComplexState {
  Part real, imaginary;
  std::complex<double> result() const {
    if constexpr (std::is_same_v<Part, double>) {
      return {real, imaginary};
    } else {
      return {real.result(), imaginary.result()};
    }
  }
};

}  // namespace detail
}  // namespace colltool::rtop
#endif
