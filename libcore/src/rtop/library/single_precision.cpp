#include "rtop/library/single_precision.hpp"

#include <algorithm>
#include <colltool/rtop/layouts.hpp>
#include <cstring>
#include <string_view>

#include "rtop/boundary.hpp"
#include "rtop/elements.hpp"
#include "rtop/object.hpp"

namespace colltool::rtop {
namespace {

constexpr Index widened_doubles = 4096;  // of all vectors together

// Copies `size` elements of `parts` numbers each. Strides are in elements.
template <class From, class To>
void convert_elements(const From* from, ptrdiff_t from_stride, To* to, ptrdiff_t to_stride, Index size,
                      Index parts) {
  Index done = 0;
  if (from_stride == 1 && to_stride == 1) {
    done = size & -16;  // The compiler vectorises only a loop that leaves no tail.
    const auto numbers = static_cast<size_t>(done * parts) & ~size_t{15};
    for (size_t i = 0; i < numbers; ++i) to[i] = static_cast<To>(from[i]);
  }
  for (Index k = done; k < size; ++k) {
    for (Index part = 0; part < parts; ++part)
      to[k * to_stride * parts + part] = static_cast<To>(from[k * from_stride * parts + part]);
  }
}

int apply_widened(const SinglePrecision& table, const void* parameters, int num_vecs,
                  const RTOp_SubVector* vecs, int num_targ_vecs, const RTOp_MutableSubVector* targ_vecs,
                  void* object) {
  const Index offset = num_vecs > 0 ? vecs->global_offset : num_targ_vecs > 0 ? targ_vecs->global_offset : 0;
  const Index length = num_vecs > 0 ? vecs->sub_dim : num_targ_vecs > 0 ? targ_vecs->sub_dim : 0;
  const Index most_parts = table.letters.find('c') != std::string::npos ? 2 : 1;
  const Index per_position = std::max<Index>(1, most_parts * (Index{num_vecs} + num_targ_vecs));
  const Index longest = std::max<Index>(1, widened_doubles / per_position);
  Scratch<widened_doubles * sizeof(double)> room(longest * per_position * sizeof(double));
  Scratch input_room(num_vecs * sizeof(RTOp_SubVector));
  Scratch target_room(num_targ_vecs * sizeof(RTOp_MutableSubVector));
  auto* const inputs = input_room.as<RTOp_SubVector>();
  auto* const targets = target_room.as<RTOp_MutableSubVector>();

  Index begin = 0, end = length;
  if (table.index_at && parameters != nullptr) {
    Index index = 0;
    std::memcpy(&index, static_cast<const std::byte*>(parameters) + *table.index_at, sizeof index);
    end = index > offset && index - offset <= length ? index - offset : 0;
    begin = std::max<Index>(end - 1, 0);
  }
  do {  // at least once, since the twin checks the numbers of vectors
    const Index size = std::min(longest, end - begin);
    double* next = room.as<double>();
    ElementSizes sizes(table);
    const auto widen = [&]<class Vector>(const Vector& vector) {
      const ptrdiff_t bytes = sizes.next();
      double* const copy = std::exchange(next, next + size * most_parts);
      convert_elements(reinterpret_cast<const float*>(element_at(vector, begin, bytes)), vector.values_stride,
                       copy, 1, size, bytes / 4);
      return Vector{offset + begin, size, copy, 1};
    };
    for (int i = 0; i < num_vecs; ++i) inputs[i] = widen(vecs[i]);
    ElementSizes target_sizes = sizes;
    for (int i = 0; i < num_targ_vecs; ++i) targets[i] = widen(targ_vecs[i]);
    if (const int code =
            table.wide.apply_op(&table.wide, parameters, num_vecs, inputs, num_targ_vecs, targets, object))
      return code;
    for (int i = 0; i < num_targ_vecs; ++i) {
      const ptrdiff_t bytes = target_sizes.next();
      convert_elements(targets[i].values, 1, reinterpret_cast<float*>(element_at(targ_vecs[i], begin, bytes)),
                       targ_vecs[i].values_stride, size, bytes / 4);
    }
    begin += size;
  } while (begin < end);
  return 0;
}

}  // namespace

SinglePrecision::SinglePrecision(const RTOp_RTOp_vtbl_t& twin)
    : RTOp_RTOp_vtbl_t(twin), wide(twin), letters(element_letters(twin)) {
  const std::string_view name = op_name;
  if (name == "get_element") index_at = 0;
  if (name == "set_element")
    index_at = letters[0] == 'z' ? offsetof(LocatedComplex, index) : offsetof(Located, index);
  for (char& letter : letters) letter = letter == 'z' ? 'c' : 's';
  reserved[0] = letters.c_str();
  apply_op = [](const RTOp_RTOp_vtbl_t* self, auto... arguments) {
    return at_boundary(
        [&] { return apply_widened(*static_cast<const SinglePrecision*>(self), arguments...); });
  };
}

}  // namespace colltool::rtop
