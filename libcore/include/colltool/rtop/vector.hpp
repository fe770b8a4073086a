// Views of vectors, and errors. Include <colltool/rtop.hpp> instead of this file.
#pragma once

#include <RTOp.h>

#include <concepts>
#include <stdexcept>

namespace colltool::rtop {

using Index = RTOp_index_type;

class Error : public std::runtime_error {
 public:
  explicit Error(int code) : std::runtime_error(RTOp_error_string(code)), code_(code) {}
  int code() const { return code_; }

 private:
  int code_;
};

inline void check(int code) {
  if (code != 0) throw Error(code);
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

  View(const RTOp_MutableSubVector& chunk)
      : View(chunk.values, chunk.sub_dim, chunk.global_offset, chunk.values_stride) {}
};

using Input = View<RTOp_SubVector, const double>;
using Target = View<RTOp_MutableSubVector, double>;

}  // namespace colltool::rtop
