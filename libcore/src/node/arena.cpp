#include "node/arena.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>

#include "base/error.hpp"

namespace colltool::node {
namespace {

constexpr uint64_t reserve_step_bytes = 64 << 10;  // also a multiple of every page size
constexpr uint64_t directory_bytes = 1 << 20;      // beyond the limit, so that refusals can still be recorded
constexpr uint64_t largest_limit_bytes = uint64_t{64} << 30;
constexpr int classes_per_doubling = 8;

constexpr uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

uint64_t class_bytes(uint64_t bytes) {
  return round_up(std::max<uint64_t>(bytes, 1),
                  std::max(line_pair_bytes, std::bit_floor(bytes) / classes_per_doubling));
}

size_t class_index(uint64_t rounded_bytes) {
  const uint64_t step = std::bit_floor(rounded_bytes) / classes_per_doubling;
  return std::countr_zero(step) * classes_per_doubling + rounded_bytes / step - classes_per_doubling;
}

}  // namespace

// All links are offsets into the segment, with 0 for none, and are guarded by the lock.
struct Arena::Header {
  alignas(line_pair_bytes) std::atomic<uint32_t> sleepers;
  alignas(line_pair_bytes) SpinLock lock;
  // Once a member could not even record a refusal, no region is made again: a later member would
  // otherwise succeed where the first one failed.
  bool is_exhausted;
  uint64_t nonce;
  std::array<uint64_t, 1024> buckets;
};

struct Arena::Partition {
  Presence presence;
  uint64_t used_bytes;
  uint64_t reserved_bytes;
  std::array<uint64_t, 40 * classes_per_doubling> free_blocks;
};

struct Arena::Region {
  uint64_t key;
  uint64_t next;
  uint64_t block_bytes;
  uint32_t members;
  uint32_t references;

  std::span<uint64_t> blocks() { return {reinterpret_cast<uint64_t*>(this + 1), members}; }
  static uint64_t record_bytes(size_t members) { return sizeof(Region) + members * sizeof(uint64_t); }
};

Arena::Arena(Backing backing, int ranks, uint64_t limit_bytes)
    : limit_bytes_(std::min(limit_bytes, largest_limit_bytes)),
      header_bytes_(round_up(sizeof(Header) + ranks * sizeof(Partition), reserve_step_bytes)),
      partition_bytes_(round_up(limit_bytes_ + directory_bytes, reserve_step_bytes)),
      segment_(backing, header_bytes_ + ranks * partition_bytes_) {
  if (!segment_.reserve(0, header_bytes_)) throw Error("no room is left for shared memory");
  header().nonce = segment_.locator().nonce;
}

Arena::Arena(const Locator& locator, int ranks, uint64_t limit_bytes)
    : limit_bytes_(std::min(limit_bytes, largest_limit_bytes)),
      header_bytes_(round_up(sizeof(Header) + ranks * sizeof(Partition), reserve_step_bytes)),
      partition_bytes_((locator.bytes - header_bytes_) / ranks),
      segment_(locator) {
  if (header().nonce != locator.nonce) throw Error("the memory found is not the peer's");
}

Arena::Header& Arena::header() const { return at<Header>(0); }
Arena::Partition& Arena::partition(int rank) const {
  return at<Partition>(sizeof(Header) + rank * sizeof(Partition));
}
std::atomic<uint32_t>& Arena::sleepers() const { return header().sleepers; }
Presence& Arena::presence(int rank) const { return partition(rank).presence; }

void Arena::claim_partition(int rank) const {
  segment_.prefer_this_numa_node(header_bytes_ + rank * partition_bytes_, partition_bytes_);
}

uint64_t Arena::allocate(int rank, uint64_t bytes, uint64_t limit_bytes) {
  if (bytes > limit_bytes) return 0;
  bytes = class_bytes(bytes);
  Partition& owner = partition(rank);
  if (uint64_t& head = owner.free_blocks[class_index(bytes)]; head != 0)
    return std::exchange(head, at<uint64_t>(head));
  const uint64_t start = header_bytes_ + rank * partition_bytes_;
  const uint64_t end = owner.used_bytes + bytes;
  if (end > limit_bytes) return 0;
  if (end > owner.reserved_bytes) {
    const uint64_t more = round_up(end, reserve_step_bytes) - owner.reserved_bytes;
    if (!segment_.reserve(start + owner.reserved_bytes, more)) return 0;
    owner.reserved_bytes += more;
  }
  return start + std::exchange(owner.used_bytes, end);
}

void Arena::deallocate(uint64_t offset, uint64_t bytes) {
  Partition& owner = partition(static_cast<int>((offset - header_bytes_) / partition_bytes_));
  at<uint64_t>(offset) = std::exchange(owner.free_blocks[class_index(class_bytes(bytes))], offset);
}

uint64_t& Arena::link_to(uint64_t key) const {
  uint64_t* link = &header().buckets[key % header().buckets.size()];
  while (*link != 0 && at<Region>(*link).key != key) link = &at<Region>(*link).next;
  return *link;
}

void Arena::free_blocks(Region& region) {
  for (uint64_t& block : region.blocks()) {
    if (block != 0) deallocate(std::exchange(block, 0), region.block_bytes);
  }
}

uint64_t Arena::create_region(uint64_t key, std::span<const int> members, uint64_t bytes,
                              uint64_t zeroed_bytes) {
  const uint64_t offset = allocate(members[0], Region::record_bytes(members.size()), partition_bytes_);
  if (offset == 0) {
    header().is_exhausted = true;
    return 0;
  }
  const auto count = static_cast<uint32_t>(members.size());
  Region& region = at<Region>(offset) = {key, 0, bytes, count, count};
  std::ranges::fill(region.blocks(), 0);
  for (size_t member = 0; member < count; ++member) {
    const uint64_t block = region.blocks()[member] = allocate(members[member], bytes, limit_bytes_);
    if (block == 0) {
      free_blocks(region);
      break;
    }
    std::memset(segment_.data() + block, 0, std::min(zeroed_bytes, bytes));
  }
  return offset;
}

void Arena::drop_reference(Region& region) {
  if (--region.references != 0) return;
  free_blocks(region);
  deallocate(std::exchange(link_to(region.key), region.next), Region::record_bytes(region.members));
}

Arena::Region* Arena::acquire(uint64_t key, std::span<const int> members, uint64_t bytes,
                              uint64_t zeroed_bytes, void** bases) {
  const std::scoped_lock lock(header().lock);
  uint64_t& link = link_to(key);
  if (link == 0 && !header().is_exhausted) link = create_region(key, members, bytes, zeroed_bytes);
  if (link == 0) return nullptr;
  auto& region = at<Region>(link);
  if (region.blocks()[0] == 0) {
    drop_reference(region);
    return nullptr;
  }
  for (uint64_t block : region.blocks()) *bases++ = segment_.data() + block;
  return &region;
}

void Arena::release(Region* region) {
  const std::scoped_lock lock(header().lock);
  drop_reference(*region);
}

}  // namespace colltool::node
