#include "verify/direct_data.hpp"

#include <fmt/format.h>

#include <cstring>

#include "base/hash.hpp"
#include "plan/footprint.hpp"
#include "verify/expected.hpp"

namespace colltool::verify {
namespace {

constexpr int64_t margin_bytes = 68;  // which also keeps the data off a cache line's start
constexpr uint8_t untouched = 0xa5;

// The right value of any range of ranks can be written down, without reducing.
struct Element {
  uint32_t sum;
  uint16_t first, last;  // the ranks in it; 0 and UINT16_MAX once they were out of order
  uint32_t shape;        // tells orders and associations apart
};
static_assert(sizeof(Element) == direct_element_bytes);

template <bool Commutes>
constexpr colltool_reducer element_reducer{
    [](const colltool_reducer*, void* to, const void* left, const void* right, size_t bytes) {
      for (size_t at = 0; at + sizeof(Element) <= bytes; at += sizeof(Element)) {
        Element a{}, b{};
        std::memcpy(&a, static_cast<const std::byte*>(left) + at, sizeof a);
        std::memcpy(&b, static_cast<const std::byte*>(right) + at, sizeof b);
        Element result{a.sum + b.sum, std::min(a.first, b.first), std::max(a.last, b.last),
                       (a.shape ^ a.shape >> 13) * 0x2c1b3c6dU + b.shape};
        if (!Commutes && a.last + 1 != b.first) result = {result.sum, 0, UINT16_MAX};
        std::memcpy(static_cast<std::byte*>(to) + at, &result, sizeof result);
      }
    }};

const colltool_reducer& reducer_of(const colltool_call& call) {
  return call.commutative != 0 ? element_reducer<true> : element_reducer<false>;
}

// The inputs of the ranks [first, end) combined, from `origin` in their buffers on.
void write_value(const DirectCall& call, uint8_t* to, uint64_t bytes, int first, int end, int64_t origin) {
  const uint32_t weight = call.weights_before[end] - call.weights_before[first];
  const auto salt = static_cast<uint32_t>(call.seed + origin);
  if (!is_reduction(call.calls[0].collective)) {
    for (uint32_t at = 0; at < bytes; ++at) to[at] = (salt + at) * (salt + at + weight) * 0x9e3779b1U >> 24;
    return;
  }
  for (uint32_t at = 0; at < bytes; at += sizeof(Element)) {
    const Element element{weight * (2 * (salt + at) + 1), static_cast<uint16_t>(first),
                          static_cast<uint16_t>(end - 1), weight};
    std::memcpy(to + at, &element, sizeof element);
  }
}

}  // namespace

DirectCall::DirectCall(const Problem& problem, uint32_t needs, uint64_t its_seed)
    : seed(its_seed), wants_equal_bits(must_associate_alike(problem, needs)), weights_before(1, 0) {
  for (int rank = 0; rank < problem.ranks; ++rank) {
    calls.push_back(owners.emplace_back(problem, rank).get());
    weights_before.push_back(weights_before.back() + static_cast<uint32_t>(hash_combine(seed, rank)));
  }
}

DirectData::DirectData(DirectCall& call, int rank, Handover handover)
    : colltool_packer{sizeof(colltool_packer)}, call_(call), rank_(rank) {
  const colltool_call& own = call.calls[rank];
  const std::vector<plan::Region> regions = plan::footprint(own, static_cast<int>(call.calls.size()), rank);
  const auto buffer_of = [&](const plan::Region& region) -> Buffer& {
    return region.place.buffer == COLLTOOL_SEND_BUFFER ? send_ : recv_;
  };
  for (const plan::Region& region : regions)
    buffer_of(region).origin = std::max(buffer_of(region).origin, margin_bytes - region.place.offset);
  for (const plan::Region& region : regions) {
    Buffer& buffer = buffer_of(region);
    buffer.origin = std::max(buffer.origin, margin_bytes);
    buffer.bytes.resize(std::max<size_t>(buffer.bytes.size(),
                                         buffer.origin + std::max<int64_t>(region.end(), 0) + margin_bytes),
                        untouched);
  }
  for (const plan::Region& region : regions) {
    if (!region.writes)
      write_value(call, buffer_of(region).at(region.place.offset), region.bytes, rank, rank + 1,
                  region.place.offset);
  }
  operands_ = {send_.bytes.empty() ? nullptr : send_.at(0), recv_.bytes.empty() ? nullptr : recv_.at(0),
               is_reduction(own.collective) ? &reducer_of(own) : nullptr, own};
  if (handover == Handover::deferred) {
    deferred_.begin(0);
    operands_.reducer = &deferred_;
  } else if (handover != Handover::plain) {
    offer_packer(handover == Handover::packer_in_place);
  }
  send_before_ = send_.bytes;
  recv_before_ = recv_.bytes;
}

DirectData& DirectData::from(const colltool_packer* packer) {
  return *static_cast<DirectData*>(const_cast<colltool_packer*>(packer));
}

// Null outside the buffer.
uint8_t* DirectData::packed_range(bool is_recv, int64_t offset, size_t bytes) {
  Buffer& buffer = is_recv || is_in_place != 0 ? recv_ : send_;
  if (bytes == 0) return nullptr;
  const bool is_within = offset >= -buffer.origin && buffer.origin + offset + bytes <= buffer.bytes.size();
  has_stray_range_ |= !is_within;
  return is_within ? buffer.at(offset) : nullptr;
}

void DirectData::offer_packer(bool in_place) {
  const uint64_t hidden = hash_combine(call_.seed, rank_) % 4;  // a bit for each buffer
  if (hidden == 0 && !in_place) return;
  if (in_place) recv_ = send_;
  is_in_place = in_place ? 1 : 0;
  if (in_place || (hidden & 1) != 0) operands_.send = nullptr;
  operands_.recv = (hidden & 2) != 0 || recv_.bytes.empty() ? nullptr : recv_.at(0);
  operands_.call.packer = this;
  pack = [](const colltool_packer* self, int32_t from_recv, int64_t offset, void* to, size_t bytes) {
    if (const uint8_t* source = from(self).packed_range(from_recv != 0, offset, bytes))
      std::memcpy(to, source, bytes);
  };
  unpack = [](const colltool_packer* self, int64_t offset, const void* source, size_t bytes) {
    if (uint8_t* to = from(self).packed_range(true, offset, bytes)) std::memmove(to, source, bytes);
  };
  copy = [](const colltool_packer* self, int64_t recv_offset, int64_t send_offset, size_t bytes) {
    if (const uint8_t* source = from(self).packed_range(false, send_offset, bytes))
      self->unpack(self, recv_offset, source, bytes);
  };
}

std::vector<std::span<uint8_t>> DirectData::open_buffers() {
  std::vector<std::span<uint8_t>> buffers;
  if (operands_.send != nullptr) buffers.emplace_back(send_.bytes);
  if (operands_.recv != nullptr) buffers.emplace_back(recv_.bytes);
  return buffers;
}

void DirectData::fail(const char* code, const std::string& text) const {
  throw Fault(code, fmt::format("rank {}: {}", rank_, text));
}

void DirectData::check() {
  const colltool_call& own = call_.calls[rank_];
  if (operands_.reducer == &deferred_) deferred_.finish(reducer_of(own));
  if (has_stray_range_) fail("stray-write", "it gave the packer a range outside its buffers");
  if (send_.bytes != send_before_) fail("stray-write", "its send buffer has changed");
  std::vector<uint8_t>& wanted = recv_before_;
  for (const Expected& expected :
       own.collective != COLLTOOL_BARRIER ? expected_of(call_.calls, rank_) : std::vector<Expected>()) {
    if (expected.block.bytes == 0) continue;
    uint8_t* right = &wanted[recv_.origin + expected.block.offset];
    const uint8_t* actual = recv_.at(expected.block.offset);
    write_value(call_, right, expected.block.bytes, expected.first, expected.end, expected.origin);
    for (uint64_t at = offsetof(Element, shape); is_reduction(own.collective) && at < expected.block.bytes;
         at += sizeof(Element))
      std::memcpy(right + at, actual + at, sizeof(Element::shape));
    if (std::memcmp(actual, right, expected.block.bytes) == 0) continue;
    const int64_t at = std::mismatch(actual, actual + expected.block.bytes, right).first - actual;
    const bool is_order = is_reduction(own.collective) && at % sizeof(Element) >= sizeof(Element::sum);
    fail(is_order ? "operand-order" : "wrong-result",
         fmt::format("recv{:+} {}", expected.block.offset + at,
                     is_order ? "does not combine its operands in rank order" : "is wrong"));
  }
  if (recv_.bytes != wanted) {
    const int64_t at = std::ranges::mismatch(recv_.bytes, wanted).in1 - recv_.bytes.begin();
    fail("stray-write", fmt::format("recv{:+} is written, but is no part of the result", at - recv_.origin));
  }
  if (!call_.wants_equal_bits) return;
  if (call_.first_result.empty()) call_.first_result = recv_.bytes;
  if (call_.first_result != recv_.bytes)
    fail("association", "it orders or groups its operands unlike another rank, so their bits may differ");
}

}  // namespace colltool::verify
