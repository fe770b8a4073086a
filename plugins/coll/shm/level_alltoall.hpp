// Alltoall in two steps, for short blocks. The members of an innermost group post all their blocks, and each
// bundles those for its share of the ranks. So a rank reads from its group and from one rank of every group,
// and not from all. Longer blocks go a slice at a time.
#pragma once

#include "groups.hpp"
#include "run.hpp"

namespace shm {

class LevelAlltoall {
 public:
  // Before each start. A slot holds at most `chunk_bytes`, if that is not 0.
  void configure(const Groups& groups, uint64_t chunk_bytes);

  template <colltool_collective C>
  colltool_progress start(Run& run) {
    begin(run);
    return advance_round(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    return advance_round(run);
  }

  // Beyond this many, a slot could not hold one byte of each block.
  static constexpr uint64_t most_ranks_for(uint64_t slot_bytes) { return slot_bytes / 2; }

 private:
  enum class Stage { post, bundle, collect };

  // The first place for which a member of a group of so many bundles.
  static int share_begin(int member, int members, int ranks) { return member * ranks / members; }

  void begin(Run& run);
  colltool_progress advance_round(Run& run);
  colltool_progress post(Run& run);
  colltool_progress bundle(Run& run);
  colltool_progress collect(Run& run);
  Position position() const { return level_positions + 2 * round_; }

  const Groups* groups_ = nullptr;
  uint64_t slot_bytes_ = 0;
  int largest_group_ = 1;

  uint64_t slice_bytes_ = 0;  // of all rounds but the last
  uint64_t label_ = 0;
  uint64_t round_ = 0;
  size_t width_ = 0;  // this round's slice
  Stage stage_ = Stage::post;
  int next_ = 0;  // member or group
};

}  // namespace shm
