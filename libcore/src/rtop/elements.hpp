// Vectors whose elements are not doubles. Their sub-vectors hold a cast pointer, and a stride in elements.
#pragma once

#include <RTOp.h>

#include <cstddef>
#include <type_traits>

namespace colltool::rtop {

// See `reserved` in RTOp.h.
inline const char* element_letters(const RTOp_RTOp_vtbl_t& table) {
  return table.reserved[0] != nullptr ? static_cast<const char*>(table.reserved[0]) : "d";
}

// Tells the bytes of an element for each of an operator's inputs in turn, and then for each target.
class ElementSizes {
 public:
  explicit ElementSizes(const RTOp_RTOp_vtbl_t& table) : letter_(element_letters(table)) {}

  ptrdiff_t next() {
    const char letter = *letter_;
    skip(1);
    return letter == 's' ? 4 : letter == 'z' ? 16 : 8;
  }
  void skip(int vectors) {
    for (; vectors > 0 && letter_[1] != '\0'; --vectors) ++letter_;
  }

 private:
  const char* letter_;
};

template <class Vector>
auto element_at(const Vector& vector, RTOp_index_type position, ptrdiff_t element_bytes) {
  using Byte = std::conditional_t<std::is_same_v<Vector, RTOp_SubVector>, const std::byte, std::byte>;
  return reinterpret_cast<decltype(vector.values)>(reinterpret_cast<Byte*>(vector.values) +
                                                   position * vector.values_stride * element_bytes);
}

}  // namespace colltool::rtop
