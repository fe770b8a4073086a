#include "verify/stepped_node.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace colltool::verify {
namespace {

constexpr size_t guard_bytes = 128;  // also the alignment that regions have
constexpr std::byte dirt{0xd7};

}  // namespace

SteppedNode::SteppedNode(int count, const colltool_team& common) {
  Rank rank{common, this, {}};
  rank.size = sizeof(colltool_team);
  rank.ranks = count;
  rank.memory = [](const colltool_team* team, const char* name, size_t bytes, size_t zeroed_bytes,
                   void** bases) { return of(team).map(name, bytes, zeroed_bytes, bases); };
  rank.read_peer = [](const colltool_team* team, int32_t peer, void* to, uint64_t address, size_t bytes) {
    return of(team).copy(peer, false, address, to, bytes);
  };
  rank.write_peer = [](const colltool_team* team, int32_t peer, uint64_t address, const void* from,
                       size_t bytes) {
    return of(team).copy(peer, true, address, const_cast<void*>(from), bytes);
  };
  rank.copy_streaming = [](void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); };
  for (rank.rank = 0; rank.rank < count; ++rank.rank) ranks.push_back(rank);
}

int SteppedNode::map(const char* name, size_t bytes, size_t zeroed_bytes, void** bases) {
  Region& region = regions_[name];
  if (!region.memory) {
    region.bytes = bytes;
    region.stride = (bytes / guard_bytes + 2) * guard_bytes;
    region.memory.reset(static_cast<std::byte*>(std::calloc(region.stride * ranks.size() + guard_bytes, 1)));
    if (!region.memory) return 1;
    region.first = region.memory.get() + -reinterpret_cast<uintptr_t>(region.memory.get()) % guard_bytes;
    for (size_t rank = 0; rank < ranks.size(); ++rank) {
      std::byte* part = region.first + rank * region.stride;
      std::fill(part + (has_dirty_memory ? std::min(zeroed_bytes, bytes) : bytes), part + region.stride,
                dirt);
    }
  }
  for (size_t rank = 0; rank < ranks.size(); ++rank) bases[rank] = region.first + rank * region.stride;
  return bytes <= region.bytes ? 0 : 1;
}

std::string SteppedNode::overrun_region() const {
  for (const auto& [name, region] : regions_) {
    for (size_t rank = 0; region.memory && rank < ranks.size(); ++rank) {
      const std::byte* part = region.first + rank * region.stride;
      if (!std::all_of(part + region.bytes, part + region.stride,
                       [](std::byte byte) { return byte == dirt; }))
        return name;
    }
  }
  return "";
}

int SteppedNode::copy(int peer, bool writes, uint64_t address, void* local, size_t bytes) {
  if (--copies_until_refusal < 0) return EPERM;
  const auto holds_it = [&](std::span<uint8_t> buffer) {
    const auto begin = reinterpret_cast<uintptr_t>(buffer.data());
    return address >= begin && address + bytes <= begin + buffer.size();
  };
  const bool is_stray =
      peer < 0 || peer >= std::ssize(ranks) || std::ranges::none_of(ranks[peer].open_buffers, holds_it);
  ++(is_stray ? stray_copies : peer_copies);
  if (is_stray) return 0;
  if (on_peer_copy) {
    on_peer_copy(peer, writes, address, bytes);
  } else {
    void* remote = reinterpret_cast<void*>(address);
    std::memcpy(writes ? remote : local, writes ? local : remote, bytes);
  }
  return 0;
}

}  // namespace colltool::verify
