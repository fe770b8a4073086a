#include "node/extents.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace colltool::node {
namespace {

template <typename Resource>
rlim_t limit_on(Resource resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

}  // namespace

Extents Extents::plan(uint64_t start, int ranks, uint64_t limit_bytes) {
  constexpr uint64_t least_stripe_bytes = 1 << 20;  // one communicator's worth
  constexpr uint64_t least_extent_bytes = 8 << 20;
  constexpr uint64_t parts_of_address_space = 32;
  const auto stripe_for = [&](uint64_t bytes) {
    return round_up(std::max<uint64_t>(std::min(bytes, limit_bytes), 1), step_bytes);
  };
  // A later mapping could fail on one rank alone, so under a limit all is mapped at once, and is small.
  if (const rlim_t address_space = limit_on(RLIMIT_AS); address_space != RLIM_INFINITY)
    return {start, stripe_for(address_space / parts_of_address_space / ranks), ranks, 1};

  Extents extents{start, stripe_for(std::max(least_stripe_bytes, least_extent_bytes / ranks)), ranks, 1};
  const rlim_t file_size = limit_on(RLIMIT_FSIZE);
  while (extents.stripe_bytes(extents.count - 1) < limit_bytes && extents.count < most &&
         extents.begin(extents.count + 1) <= file_size) {
    ++extents.count;
  }
  return extents;
}

int Extents::extent_at(uint64_t offset) const {
  int extent = 0;
  while (offset >= begin(extent + 1)) ++extent;
  return extent;
}

int Extents::rank_at(uint64_t offset) const {
  const int extent = extent_at(offset);
  return static_cast<int>((offset - begin(extent)) / stripe_bytes(extent));
}

}  // namespace colltool::node
