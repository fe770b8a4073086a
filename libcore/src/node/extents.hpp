#pragma once

#include <cstdint>

namespace colltool::node {

constexpr uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

// How an arena's file is cut. An extent holds one stripe for each rank, and is twice as large as the one
// before. A process maps an extent when it first needs it, so address space grows only with use.
struct Extents {
  static constexpr uint64_t step_bytes = 64 << 10;  // a multiple of every page size
  static constexpr int most = 20;

  // For `limit_bytes` a rank, within this process's limits on address space and file size.
  static Extents plan(uint64_t start, int ranks, uint64_t limit_bytes);

  uint64_t stripe_bytes(int extent) const { return first_stripe_bytes << extent; }
  // Where the extent begins in the file; for `count`, where the file ends.
  uint64_t begin(int extent) const { return start + ranks * (stripe_bytes(extent) - first_stripe_bytes); }
  uint64_t stripe_begin(int extent, int rank) const { return begin(extent) + rank * stripe_bytes(extent); }
  int extent_at(uint64_t offset) const;
  int rank_at(uint64_t offset) const;

  uint64_t start;
  uint64_t first_stripe_bytes;
  int ranks;
  int count;
};

}  // namespace colltool::node
