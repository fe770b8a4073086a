#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>

#include "node/extents.hpp"
#include "node/futex.hpp"
#include "node/segment.hpp"

namespace colltool::node {

// Processors fetch cache lines in pairs.
inline constexpr size_t line_pair_bytes = 128;

// How a rank tells its neighbours whether it needs waking.
struct alignas(line_pair_bytes) Presence {
  std::atomic<uint32_t> sleepers;    // its threads that sleep, or are about to, until a peer moves
  std::atomic<uint32_t> wake_word;   // their futex
  std::atomic<uint32_t> unattended;  // its nonblocking operations that have not finished
  std::atomic<uint32_t> waiters;     // its threads that are inside a wait, and so attend to those
  std::atomic<uint32_t> is_parked;   // its progress thread sleeps until the doorbell rings
  std::atomic<uint32_t> doorbell;    // that thread's futex
};

// A node's shared memory: a partition for each rank, and a directory in which the members of a team find
// their regions without communicating. Ranks are numbered within the node. The lock covers only the
// bookkeeping: each rank first touches and zeroes its own blocks, outside it.
class Arena : public std::enable_shared_from_this<Arena> {
 public:
  struct Region;

  // Creates the arena, with `limit_bytes` for each rank's regions. Throws Error.
  Arena(Backing backing, int ranks, uint64_t limit_bytes);
  // Opens another process's. Throws Error.
  Arena(const Locator& locator, int ranks);

  Segment& segment() { return segment_; }

  // The sum of all ranks' sleepers: a line that changes rarely, so that checking it is nearly free.
  std::atomic<uint32_t>& sleepers() const;
  Presence& presence(int rank) const;

  // The first member to ask for `key` makes the region and the others find it. Fills one base for each
  // member. Returns null, for all members alike, if the limit is reached or memory is short.
  Region* acquire(uint64_t key, std::span<const int> members, int own_index, uint64_t bytes, bool is_zeroed,
                  void** bases);
  // The memory is reused once every member has released it.
  void release(Region* region, int rank);

  // One copy of the table for all ranks that give the same values; null if there is no room for it.
  std::shared_ptr<const int32_t[]> share(std::span<const int32_t> values, int rank);

 private:
  struct Header;
  struct Partition;
  struct FreeBlock;
  struct Range {
    uint64_t offset = 0;
    uint64_t bytes = 0;
  };

  Arena(Backing backing, const Extents& extents, uint64_t limit_bytes);
  static uint64_t directory_start(int ranks);
  static uint64_t directory_end(int ranks);
  void map_start(int ranks);

  Partition& partition(int rank) const;
  std::byte* address(uint64_t offset);
  template <typename T>
  T& at(uint64_t offset) {
    return *reinterpret_cast<T*>(address(offset));
  }

  // These need the lock.
  uint64_t& link_to(uint64_t key);
  uint64_t pop(uint64_t& list);
  void push(uint64_t& list, uint64_t offset, uint64_t bytes);
  uint64_t allocate_record(size_t members);
  uint64_t allocate_block(int rank, uint64_t bytes, bool is_zeroed);
  Range untouched_up_to(uint64_t offset, uint64_t bytes) const;
  uint64_t create_region(uint64_t key, std::span<const int> members, uint64_t bytes, bool is_zeroed);
  void free_blocks(Region& region);
  void drop_reference(Region& region);

  void zero_returned_blocks(int rank);

  Segment segment_;
  Header* header_ = nullptr;
  std::array<std::atomic<std::byte*>, Extents::most> mapped_extents_{};
};

}  // namespace colltool::node
