#include "rtop/overlap.hpp"

#include <algorithm>
#include <span>

namespace colltool::rtop {
namespace {

// Where a vector's elements lie, in units of one element.
struct Places {
  template <class Vector>
  explicit Places(const Vector& vector)
      : first(static_cast<int64_t>(reinterpret_cast<uintptr_t>(vector.values) / sizeof(RTOp_value_type))),
        stride(vector.sub_dim > 1 ? vector.values_stride : 1),
        length(vector.sub_dim) {}

  int64_t at(int64_t position) const { return first + position * stride; }
  int64_t lowest() const { return std::min(first, at(length - 1)); }
  int64_t highest() const { return std::max(first, at(length - 1)); }

  int64_t first, stride, length;
};

bool is_shifted(const Places& target, const Places& other) {
  if (target.length == 0 || other.length == 0) return false;
  if (target.highest() < other.lowest() || other.highest() < target.lowest()) return false;
  if (target.stride == other.stride)
    return other.first != target.first && (other.first - target.first) % target.stride == 0;
  // Rare, as with a row and a column of one matrix.
  for (int64_t k = 0; k < other.length; ++k) {
    const int64_t distance = other.at(k) - target.first;
    const int64_t position = distance / target.stride;
    if (distance % target.stride == 0 && position >= 0 && position < target.length && position != k)
      return true;
  }
  return false;
}

template <class Vector>
bool is_any_shifted(const Places& target, const Vector* vectors, int count) {
  return std::any_of(vectors, vectors + count,
                     [&](const Vector& one) { return is_shifted(target, Places(one)); });
}

}  // namespace

bool has_shifted_overlap(const colltool_rtop_step& writer, const colltool_rtop_step& other) {
  for (const RTOp_MutableSubVector& vector : std::span(writer.targ_vecs, writer.num_targ_vecs)) {
    const Places target(vector);
    if (is_any_shifted(target, other.vecs, other.num_vecs) ||
        is_any_shifted(target, other.targ_vecs, other.num_targ_vecs))
      return true;
  }
  return false;
}

}  // namespace colltool::rtop
