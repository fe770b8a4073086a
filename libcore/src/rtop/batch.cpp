#include "rtop/batch.hpp"

#include <algorithm>
#include <cstring>

#include "rtop/boundary.hpp"
#include "rtop/steps.hpp"

namespace colltool::rtop {
namespace {

// What an object held before comes first in the order of merging.
int merge_earlier_state(const RTOp_RTOp& op, const Counts& counts, void* object, std::byte* result) {
  Scratch earlier(counts.padded_bytes());
  std::memset(earlier.data(), 0, counts.padded_bytes());
  const int code = ObjectType::reduction_of(op).extract(object, Arrays::of(counts, earlier.data()));
  return code != 0 ? code : merge_flat(op, counts, earlier.data(), result);
}

}  // namespace

Batch::Batch()
    : colltool_reducer{
          [](const colltool_reducer* self, void* to, const void* left, const void* right, size_t bytes) {
            const auto& batch = *static_cast<const Batch*>(self);
            for (size_t at = 0; at < bytes; at += batch.message_.size()) {
              batch.merge(static_cast<std::byte*>(to) + at, static_cast<const std::byte*>(left) + at,
                          static_cast<const std::byte*>(right) + at);
            }
          }} {}

int Batch::lay_out(std::span<const colltool_rtop_step> steps) {
  size_t used = 0;
  size_t bytes = sizeof(Header);
  uint32_t signature = 0;
  commutative_ = true;
  for (const colltool_rtop_step& step : steps) {
    if (!is_usable(step.op)) return RTOp_ERR_INVALID_USAGE;
    const RTOp_RTOp_vtbl_t& table = *step.op->vtbl;
    if (table.reduct_vtbl == nullptr) continue;
    Counts counts;
    if (const int code = ObjectType::reduction_of(*step.op).count(counts)) return code;
    if (counts.bytes() == 0) continue;
    if (used == parts_.size()) parts_.emplace_back();
    parts_[used++] = {*step.op, counts, static_cast<size_t>(&step - steps.data()), bytes, step.reduct_obj};
    bytes += counts.padded_bytes();
    commutative_ &= table.commutative != 0;
    for (const char* letter = table.op_name; letter != nullptr && *letter != '\0'; ++letter) {
      signature = signature * 33 + static_cast<unsigned char>(*letter);
    }
    signature = signature * 33 + bytes;
  }
  parts_.resize(used);
  signature_ = signature;
  message_.assign(used == 0 ? 0 : bytes, std::byte{});
  return 0;
}

int Batch::report(int status) {
  if (message_.empty()) return status;
  const Header header{status, signature_};
  std::memcpy(message_.data(), &header, sizeof header);
  return 0;
}

// Flat states accumulate right in the message; any other needs an object of its own type.
int Batch::run_into_message(std::span<const colltool_rtop_step> steps, const Role& role) {
  if (role.failure != 0) return role.failure;
  for (const colltool_rtop_step& step : steps) {
    if (const int code = role.pass != Role::Pass::none ? check_vectors(step) : 0) return code;
    if (const int code = role.gets_results ? check_object(step) : 0) return code;
  }
  redirected_.assign(steps.begin(), steps.end());
  const auto for_each_part = [&](const auto& visit) {
    for (const Part& part : parts_) visit(part, redirected_[part.step].reduct_obj);
  };
  int status = 0;
  for_each_part([&](const Part& part, void*& object) {
    const ObjectType type = ObjectType::reduction_of(part.op);
    object = type.flat() ? message_.data() + part.offset : nullptr;
    if (status == 0)
      status = type.flat() ? type.reset(object, true) : RTOp_reduct_obj_create(&part.op, &object);
    if (status == 0 && type.flat()) status = make_identity(part.op, object);
  });
  if (status == 0 && role.pass != Role::Pass::none) {
    status = at_boundary([&] {
      return (role.pass == Role::Pass::fused ? run_fused : run_in_turn)(redirected_.data(),
                                                                        redirected_.size());
    });
  }
  for_each_part([&](const Part& part, void*& object) {
    const ObjectType type = ObjectType::reduction_of(part.op);
    if (type.flat()) return;
    if (status == 0) status = type.extract(object, Arrays::of(part.counts, message_.data() + part.offset));
    type.free(object);
  });
  return status;
}

// Short vectors spend their time in the calls from here, so these are flattened.
[[gnu::flatten]] int Batch::run(std::span<const colltool_rtop_step> steps, const Role& role) {
  adopted_ = false;
  gets_results_ = role.gets_results;
  if (const int code = lay_out(steps)) return code;
  return report(run_into_message(steps, role));
}

int Batch::adopt(std::span<const colltool_rtop_step> steps) {
  adopted_ = gets_results_ = true;
  if (const int code = lay_out(steps)) return code;
  for (const Part& part : parts_) {
    const Arrays arrays = Arrays::of(part.counts, message_.data() + part.offset);
    if (const int code = ObjectType::reduction_of(part.op).extract(part.destination, arrays))
      return report(code);
  }
  return report(0);
}

int Batch::merge_parts(const std::byte* in, std::byte* inout) const {
  for (const Part& part : parts_) {
    if (const int code = merge_flat(part.op, part.counts, in + part.offset, inout + part.offset)) return code;
  }
  return 0;
}

[[gnu::flatten]] void Batch::merge(std::byte* to, const std::byte* left, const std::byte* right) const {
  Header lower;
  Header upper;
  std::memcpy(&lower, left, sizeof lower);
  std::memcpy(&upper, right, sizeof upper);
  Header merged{0, signature_};
  if (lower.signature != signature_ || upper.signature != signature_) {
    merged.status = RTOp_ERR_RANKS_DISAGREE;
  } else if (lower.status != 0 || upper.status != 0) {
    merged.status = lower.status == 0   ? upper.status
                    : upper.status == 0 ? lower.status
                                        : std::min(lower.status, upper.status);
  } else {
    merged.status = at_boundary([&] {
      const bool aligned = (reinterpret_cast<uintptr_t>(left) | reinterpret_cast<uintptr_t>(right)) % 8 == 0;
      if (aligned && to == right) return merge_parts(left, to);
      if (aligned && to == left && commutative_) return merge_parts(right, to);
      const size_t bytes = message_.size();
      Scratch room(2 * bytes);
      std::memcpy(room.data(), left, bytes);
      std::memcpy(room.data() + bytes, right, bytes);
      const int code = merge_parts(room.data(), room.data() + bytes);
      std::memcpy(to, room.data() + bytes, bytes);
      return code;
    });
  }
  std::memcpy(to, &merged, sizeof merged);
}

[[gnu::flatten]] int Batch::deliver() {
  if (message_.empty()) return 0;
  Header header;
  std::memcpy(&header, message_.data(), sizeof header);
  if (header.status != 0 || !gets_results_) return header.status;
  for (Part& part : parts_) {
    const ObjectType type = ObjectType::reduction_of(part.op);
    std::byte* result = message_.data() + part.offset;
    int code = 0;
    if (!adopted_ && type.flat() && part.op.vtbl->commutative != 0) {
      code = RTOp_reduce_reduct_objs(&part.op, result, part.destination);
    } else {
      if (!adopted_) code = merge_earlier_state(part.op, part.counts, part.destination, result);
      if (code == 0) code = type.load(Arrays::of(part.counts, result), part.destination);
    }
    if (code != 0) return code;
  }
  return 0;
}

}  // namespace colltool::rtop
