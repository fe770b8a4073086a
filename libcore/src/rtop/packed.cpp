// The packed external form. Sizes always come from the operator, never from the bytes, and states pass
// through scratch memory because a packed object may be misaligned and lack its padding.
#include <array>
#include <cstring>

#include "rtop/boundary.hpp"
#include "rtop/object.hpp"

namespace colltool::rtop {
namespace {

using PackedCounts = std::array<RTOp_value_type, 3>;

PackedCounts pack_counts(const Counts& counts) {
  return {static_cast<double>(counts.values), static_cast<double>(counts.indexes),
          static_cast<double>(counts.chars)};
}

bool starts_with_counts(const void* packed, const Counts& counts) {
  PackedCounts found;
  std::memcpy(found.data(), packed, sizeof found);
  return found == pack_counts(counts);
}

void unpack_state(const void* packed, const Counts& counts, std::byte* flat) {
  std::memcpy(flat, static_cast<const std::byte*>(packed) + sizeof(PackedCounts), counts.bytes());
  std::memset(flat + counts.bytes(), 0, counts.padded_bytes() - counts.bytes());
}

void pack_state(const std::byte* flat, const Counts& counts, void* packed) {
  std::memcpy(packed, pack_counts(counts).data(), sizeof(PackedCounts));
  std::memcpy(static_cast<std::byte*>(packed) + sizeof(PackedCounts), flat, counts.bytes());
}

int merge_packed(const RTOp_RTOp& op, const Counts& counts, const std::byte* in, std::byte* inout) {
  Scratch lower(counts.padded_bytes());
  Scratch upper(counts.padded_bytes());
  unpack_state(in, counts, lower.data());
  unpack_state(inout, counts, upper.data());
  if (const int code = merge_flat(op, counts, lower.data(), upper.data())) return code;
  pack_state(upper.data(), counts, inout);
  return 0;
}

int merge_packed_arrays(const RTOp_RTOp& op, const std::byte* in, std::byte* inout, int length) {
  Counts counts;
  if (const int code = ObjectType::reduction_of(op).count(counts)) return code;
  // Marks an object that failed, but which is known to have the operator's size.
  const Counts spoilt{-1 - counts.values, -1 - counts.indexes, -1 - counts.chars};
  const auto sized = [&](const void* packed) {
    return starts_with_counts(packed, counts) || starts_with_counts(packed, spoilt);
  };
  int failure = 0;
  for (int i = 0; i < length; ++i) {
    const size_t at = i * (sizeof(PackedCounts) + counts.padded_bytes());
    if (!sized(in + at) && !sized(inout + at))
      return RTOp_ERR_INVALID_COUNTS;  // the next one could be anywhere
    const bool sound = starts_with_counts(in + at, counts) && starts_with_counts(inout + at, counts);
    const int code = sound ? at_boundary([&] { return merge_packed(op, counts, in + at, inout + at); })
                           : RTOp_ERR_INVALID_COUNTS;
    if (code == 0) continue;
    std::memcpy(inout + at, pack_counts(spoilt).data(), sizeof(PackedCounts));
    failure = code;
  }
  return failure;
}

}  // namespace
}  // namespace colltool::rtop

namespace rtop = colltool::rtop;

int RTOp_get_reduct_ext_size(const RTOp_RTOp* op, size_t* bytes, size_t* extent) {
  if (!rtop::is_usable(op)) return RTOp_ERR_INVALID_USAGE;
  rtop::Counts counts;
  if (const int code = rtop::ObjectType::reduction_of(*op).count(counts)) return code;
  if (bytes != nullptr) *bytes = sizeof(rtop::PackedCounts) + counts.bytes();
  if (extent != nullptr) *extent = sizeof(rtop::PackedCounts) + counts.padded_bytes();
  return 0;
}

int RTOp_extract_reduct_obj_ext_state(const RTOp_RTOp* op, RTOp_ReductTarget reduct_obj, int num_values,
                                      int num_indexes, int num_chars, void* reduct_obj_ext) {
  if (!rtop::is_usable(op) || reduct_obj_ext == nullptr) return RTOp_ERR_INVALID_USAGE;
  return rtop::at_boundary([&] {
    const auto type = rtop::ObjectType::reduction_of(*op);
    const rtop::Counts counts{num_values, num_indexes, num_chars};
    if (const int code = type.check_counts(counts)) return code;
    rtop::Scratch flat(counts.bytes());
    if (const int code = type.extract(reduct_obj, rtop::Arrays::of(counts, flat.data()))) return code;
    rtop::pack_state(flat.data(), counts, reduct_obj_ext);
    return 0;
  });
}

int RTOp_load_reduct_obj_ext_state(const RTOp_RTOp* op, const void* reduct_obj_ext,
                                   RTOp_ReductTarget reduct_obj) {
  if (!rtop::is_usable(op) || reduct_obj_ext == nullptr) return RTOp_ERR_INVALID_USAGE;
  return rtop::at_boundary([&] {
    rtop::Counts counts;
    if (const int code = rtop::ObjectType::reduction_of(*op).count(counts)) return code;
    if (!rtop::starts_with_counts(reduct_obj_ext, counts)) return RTOp_ERR_INVALID_COUNTS;
    rtop::Scratch flat(counts.padded_bytes());
    rtop::unpack_state(reduct_obj_ext, counts, flat.data());
    const auto arrays = rtop::Arrays::of(counts, flat.data());
    return RTOp_load_reduct_obj_state(op, counts.values, arrays.values, counts.indexes, arrays.indexes,
                                      counts.chars, arrays.chars, reduct_obj);
  });
}

int RTOp_reduce_reduct_objs_ext(const RTOp_RTOp* op, const void* array_in, void* array_inout, int len) {
  if (!rtop::is_usable(op) || len < 0 || (len > 0 && (array_in == nullptr || array_inout == nullptr)))
    return RTOp_ERR_INVALID_USAGE;
  return rtop::merge_packed_arrays(*op, static_cast<const std::byte*>(array_in),
                                   static_cast<std::byte*>(array_inout), len);
}
