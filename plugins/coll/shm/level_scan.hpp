// Scan and exscan in levels. The last rank of each group posts the group's total. A rank's prefix is made of
// the totals of the members before its own, stage by stage, so it reads a few vectors however many ranks
// there are.
#pragma once

#include "groups.hpp"
#include "run.hpp"

namespace shm {

class LevelScan {
 public:
  // Before each start. The groups must keep the ranks' order. A chunk of 0 leaves it to the message.
  void configure(const Groups& groups, uint64_t chunk_bytes);

  template <colltool_collective C>
  colltool_progress start(Run& run) {
    begin(run);
    return advance_chunks(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    return advance_chunks(run);
  }

 private:
  // A total or a prefix in the making.
  struct Fold {
    uint64_t chunk = 0;
    size_t next = 0;  // in `elders_`
    const std::byte* so_far = nullptr;
  };

  void begin(Run& run);
  colltool_progress advance_chunks(Run& run);
  colltool_progress fold_elders(Run& run, Fold& fold, std::byte* room);
  colltool_progress post_total(Run& run);
  colltool_progress make_prefix(Run& run);

  const Groups* groups_ = nullptr;
  uint64_t wanted_chunk_bytes_ = 0;
  std::vector<int> elders_;  // the ranks whose totals make up this one's prefix, in order
  size_t first_child_ = 0;   // from this elder on, they are part of its own total too
  std::span<const int> readers_;

  uint64_t chunks_ = 0;
  Fold total_, prefix_;
};

}  // namespace shm
