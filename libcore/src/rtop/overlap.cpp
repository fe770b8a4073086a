#include "rtop/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "rtop/elements.hpp"

namespace colltool::rtop {
namespace {

// Where a vector's elements lie, in bytes.
struct Places {
  template <class Vector>
  Places(const Vector& vector, int64_t element_bytes)
      : first(reinterpret_cast<intptr_t>(vector.values)),
        width(element_bytes),
        stride((vector.sub_dim > 1 ? vector.values_stride : 1) * width),
        length(vector.sub_dim) {}

  int64_t at(int64_t position) const { return first + position * stride; }
  int64_t begin() const { return std::min(first, at(length - 1)); }
  int64_t end() const { return std::max(first, at(length - 1)) + width; }

  int64_t first, width, stride, length;
};

// Whether `other`'s element k shares a byte with one of the target's that has another position, not below
// `lowest`.
bool meets_elsewhere(const Places& target, int64_t lowest, const Places& other, int64_t k) {
  const int64_t distance = other.at(k) - target.first;
  const int64_t step = std::abs(target.stride);
  for (int64_t steps = distance / step - 1; steps * step < distance + other.width; ++steps) {
    const int64_t position = target.stride > 0 ? steps : -steps;
    if (steps * step + target.width > distance && position >= lowest && position < target.length &&
        position != k)
      return true;
  }
  return false;
}

bool is_shifted(const Places& target, const Places& other) {
  if (target.length == 0 || other.length == 0) return false;
  if (target.end() <= other.begin() || other.end() <= target.begin()) return false;
  // The first element then stands for all, against a target that reaches further back.
  if (target.stride == other.stride)
    return other.first != target.first && meets_elsewhere(target, 1 - other.length, other, 0);
  // Rare, as with a row and a column of one matrix.
  for (int64_t k = 0; k < other.length; ++k) {
    if (meets_elsewhere(target, 0, other, k)) return true;
  }
  return false;
}

template <class Vector>
bool is_any_shifted(const Places& target, const Vector* vectors, int count, ElementSizes& sizes) {
  for (const Vector& vector : std::span(vectors, count)) {
    if (is_shifted(target, Places(vector, sizes.next()))) return true;
  }
  return false;
}

}  // namespace

bool has_shifted_overlap(const colltool_rtop_step& writer, const colltool_rtop_step& other) {
  ElementSizes written(*writer.op->vtbl);
  written.skip(writer.num_vecs);
  for (const RTOp_MutableSubVector& vector : std::span(writer.targ_vecs, writer.num_targ_vecs)) {
    const Places target(vector, written.next());
    ElementSizes sizes(*other.op->vtbl);
    if (is_any_shifted(target, other.vecs, other.num_vecs, sizes) ||
        is_any_shifted(target, other.targ_vecs, other.num_targ_vecs, sizes))
      return true;
  }
  return false;
}

}  // namespace colltool::rtop
