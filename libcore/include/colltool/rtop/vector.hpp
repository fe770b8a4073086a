// Views of vectors, and errors. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_RTOP_VECTOR_HPP
#define COLLTOOL_RTOP_VECTOR_HPP

#include <RTOp.h>

#include <colltool/cxx/exception.hpp>
#include <concepts>

namespace colltool::rtop {

using Index = RTOp_index_type;

// Throws unless `code`, from a function of RTOp.h, is 0.
inline void check(int code) {
  if (code != 0) throw Exception(code, std::string("colltool::rtop: ") + RTOp_error_string(code));
}

namespace detail {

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

  View(const RTOp_MutableSubVector& chunk)
      : View(chunk.values, chunk.sub_dim, chunk.global_offset, chunk.values_stride) {}
};

}  // namespace detail

using Input = detail::View<RTOp_SubVector, const double>;
using Target = detail::View<RTOp_MutableSubVector, double>;

}  // namespace colltool::rtop
#endif
