// Views of vectors, and errors. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_RTOP_VECTOR_HPP
#define COLLTOOL_RTOP_VECTOR_HPP

#include <RTOp.h>

#include <colltool/cxx/exception.hpp>
#include <complex>
#include <concepts>
#include <type_traits>

namespace colltool::rtop {

using Index = RTOp_index_type;

// Throws unless `code`, from a function of RTOp.h, is 0.
inline void check(int code) {
  if (code != 0) throw Exception(code, std::string("colltool::rtop: ") + RTOp_error_string(code));
}

namespace detail {

// The letter of a type of elements, as in RTOp.h.
template <class T>
inline constexpr char letter_of = std::is_same_v<T, float>                  ? 's'
                                  : std::is_same_v<T, double>               ? 'd'
                                  : std::is_same_v<T, std::complex<float>>  ? 'c'
                                  : std::is_same_v<T, std::complex<double>> ? 'z'
                                                                            : '\0';

template <class Value>
struct TypedSubVector {
  Index global_offset;
  Index sub_dim;
  Value* values;
  ptrdiff_t values_stride;
};

template <class Value>
using SubVector = std::conditional_t<
    std::is_same_v<Value, const double>, RTOp_SubVector,
    std::conditional_t<std::is_same_v<Value, double>, RTOp_MutableSubVector, TypedSubVector<Value>>>;

// The C interface carries any elements as if they were doubles. Member by member: copying a whole view that
// was just made stalls the processor.
template <class Value, class Vector>
SubVector<Value> recast(const Vector& vector) {
  return {vector.global_offset, vector.sub_dim, reinterpret_cast<Value*>(vector.values),
          vector.values_stride};
}

// This rank's chunk of a vector; `offset` elements come before it.
template <class Chunk, class Value>
struct View : Chunk {
  View(Value* first, Index size, Index offset = 0, ptrdiff_t stride = 1)
      : Chunk{offset, size, first, stride} {}

  // From a container or span. Give the offset wherever an operator uses indexes.
  template <class Range>
    requires requires(Range range) {
      { range.data() } -> std::convertible_to<Value*>;
    }
  View(Range&& range, Index offset = 0)  // NOLINT(bugprone-forwarding-reference-overload): constrained
      : View(range.data(), static_cast<Index>(range.size()), offset) {}

  View(const SubVector<std::remove_const_t<Value>>& chunk)
      : View(chunk.values, chunk.sub_dim, chunk.global_offset, chunk.values_stride) {}
};

}  // namespace detail

// T is float, double, or std::complex of either.
template <class T>
using InputOf = detail::View<detail::SubVector<const T>, const T>;
template <class T>
using TargetOf = detail::View<detail::SubVector<T>, T>;

using Input = InputOf<double>;
using Target = TargetOf<double>;

}  // namespace colltool::rtop
#endif
