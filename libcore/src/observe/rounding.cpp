#include "observe/rounding.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace colltool::observe {
namespace {

using reduce::Element;
using reduce::Operation;

// What `visit` gives for a zero of the floating-point type that such elements start with; else false.
template <typename Visit>
bool with_real_type(Element element, Visit visit) {
  switch (element) {
    case Element::float32:
    case Element::complex_float: return visit(0.0F);
    case Element::float64:
    case Element::complex_double: return visit(0.0);
    case Element::long_double:
    case Element::complex_long_double:
    case Element::long_double_int: return visit(0.0L);
    default: return false;
  }
}

template <typename Real>
Real real_at(const std::byte* bytes) {
  Real value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// An element is one or two numbers, and perhaps an index after them.
template <typename Real>
size_t real_bytes(Element element) {
  return reduce::element_bytes(element) / sizeof(Real) * sizeof(Real);
}

template <typename Real>
Real magnitude(Element element, const std::byte* value) {
  Real sum = 0;
  for (size_t at = 0; at < real_bytes<Real>(element); at += sizeof(Real))
    sum += std::abs(real_at<Real>(value + at));
  return sum;
}

// NaN where the result may have overflowed in one order and not in another.
template <typename Real>
Real tolerance(reduce::KernelName kernel, int ranks, const std::byte* theirs, const std::byte* bound) {
  using Limits = std::numeric_limits<Real>;
  if (!rounds(kernel)) return 0;
  const Real scale = magnitude<Real>(kernel.element, bound);
  if (!(scale < Limits::max() / 2)) return Limits::quiet_NaN();
  const Real steps = Real{4} * static_cast<Real>(ranks);
  if (kernel.operation == Operation::sum) return steps * (Limits::epsilon() * scale + Limits::min());
  // A partial product may underflow, and all the large factors may come after that.
  return steps * (Limits::epsilon() * magnitude<Real>(kernel.element, theirs) + Limits::min() * scale);
}

}  // namespace

void to_magnitudes(reduce::KernelName kernel, std::span<std::byte> operands) {
  const size_t bytes = reduce::element_bytes(kernel.element);
  with_real_type(kernel.element, [&]<typename Real>(Real) {
    for (size_t at = 0; at < operands.size(); at += bytes) {
      Real value = magnitude<Real>(kernel.element, &operands[at]);
      if (kernel.operation == Operation::product && value < 1) value = 1;
      std::memset(&operands[at], 0, bytes);
      std::memcpy(&operands[at], &value, sizeof value);
    }
    return true;
  });
}

bool are_close(reduce::KernelName kernel, int ranks, const std::byte* ours, const std::byte* theirs,
               const std::byte* bound) {
  return with_real_type(kernel.element, [&]<typename Real>(Real) {
    const Real allowed = tolerance<Real>(kernel, ranks, theirs, bound);
    const size_t reals = real_bytes<Real>(kernel.element);
    for (size_t at = 0; at < reals && !std::isnan(allowed); at += sizeof(Real)) {
      const Real a = real_at<Real>(ours + at), b = real_at<Real>(theirs + at);
      // MPI does not say what a minimum or maximum makes of NaN.
      if (!rounds(kernel) && std::isnan(a)) return true;
      if (a != b && !(std::abs(a - b) <= allowed)) return false;
    }
    return std::memcmp(ours + reals, theirs + reals, reduce::element_bytes(kernel.element) - reals) == 0;
  });
}

}  // namespace colltool::observe
