#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "node/futex.hpp"
#include "node/segment.hpp"

namespace colltool::node {

// Processors fetch cache lines in pairs.
inline constexpr size_t line_pair_bytes = 128;

// How a rank tells its neighbours whether it needs waking.
struct alignas(line_pair_bytes) Presence {
  std::atomic<uint32_t> sleepers;    // its threads that sleep, or are about to, until a peer moves
  std::atomic<uint32_t> wake_word;   // their futex
  std::atomic<uint32_t> unattended;  // its nonblocking runs that have not finished
  std::atomic<uint32_t> waiters;     // its threads that are inside a wait, and so attend to those runs
  std::atomic<uint32_t> is_parked;   // its progress thread sleeps until the doorbell rings
  std::atomic<uint32_t> doorbell;    // that thread's futex
};

// A node's shared memory: a partition for each rank, and a directory in which the members of a team find
// their regions without communicating. Ranks are numbered within the node.
class Arena {
 public:
  struct Region;

  // Creates the arena, with `limit_bytes` for each rank's regions. Throws Error.
  Arena(Backing backing, int ranks, uint64_t limit_bytes);
  // Opens another process's. Throws Error.
  Arena(const Locator& locator, int ranks, uint64_t limit_bytes);

  Segment& segment() { return segment_; }
  void claim_partition(int rank) const;

  // The sum of all ranks' sleepers: a line that changes rarely, so that checking it is nearly free.
  std::atomic<uint32_t>& sleepers() const;
  Presence& presence(int rank) const;

  // The first member to ask for `key` makes the region and the others find it. Fills one base for each
  // member. Returns null, for all members alike, if the limit is reached or memory is short.
  Region* acquire(uint64_t key, std::span<const int> members, uint64_t bytes, uint64_t zeroed_bytes,
                  void** bases);
  // The memory is reused once every member has released it.
  void release(Region* region);

 private:
  struct Header;
  struct Partition;

  Header& header() const;
  Partition& partition(int rank) const;
  uint64_t& link_to(uint64_t key) const;
  uint64_t allocate(int rank, uint64_t bytes, uint64_t limit_bytes);
  void deallocate(uint64_t offset, uint64_t bytes);
  uint64_t create_region(uint64_t key, std::span<const int> members, uint64_t bytes, uint64_t zeroed_bytes);
  void free_blocks(Region& region);
  void drop_reference(Region& region);

  template <typename T>
  T& at(uint64_t offset) const {
    return *reinterpret_cast<T*>(segment_.data() + offset);
  }

  uint64_t limit_bytes_;
  uint64_t header_bytes_;
  uint64_t partition_bytes_;
  Segment segment_;
};

}  // namespace colltool::node
