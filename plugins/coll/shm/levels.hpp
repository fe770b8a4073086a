// Levels: each chunk climbs a tree that follows the machine, and comes down it again, so data crosses every
// boundary once. On the way up it is reduced or joined. Serves bcast, reduce, allreduce, gather, scatter, the
// allgathers and the reduce-scatters. Where each rank has a block, the message is all blocks: in rank order
// for a reduction, and otherwise in the order of the tree.
#pragma once

#include "route.hpp"
#include "run.hpp"

namespace shm {

class Levels {
 public:
  // Before each start. A chunk of 0 leaves it to the message.
  void configure(const Groups& groups, uint64_t chunk_bytes) {
    groups_ = &groups;
    wanted_chunk_bytes_ = chunk_bytes;
  }

  template <colltool_collective C>
  colltool_progress start(Run& run) {
    return begin(run) ? advance_window(run) : COLLTOOL_FAILED;
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    return advance_window(run);
  }

  // Equal on ranks whose calls agree.
  uint64_t label() const { return label_; }

 private:
  // A chunk takes two positions, and those in flight must not share a slot.
  static constexpr uint64_t window = Ring::bulk_count / 2;

  // Bytes of the message.
  struct Span {
    uint64_t begin = 0, end = 0;

    uint64_t bytes() const { return end - begin; }
    Span operator&(Span other) const {
      const uint64_t first = std::max(begin, other.begin);
      return {first, std::max(first, std::min(end, other.end))};
    }
  };
  struct Task {
    enum class Stage { claim, collect, meet, descend, done };

    Stage stage = Stage::done;
    Span span;
    Position up = 0;  // The position on the way down is the next.
    Route route;
    Ring::Claim claim;
    size_t next = 0;           // child or peer
    bool has_operand = false;  // in the claimed slot
  };

  bool begin(Run& run);
  colltool_progress advance_window(Run& run);
  void open(const Run& run, Task& task, uint64_t chunk) const;
  colltool_progress step(Run& run, Task& task);
  colltool_progress claim(Run& run, Task& task);
  colltool_progress collect(Run& run, Task& task);
  colltool_progress meet(Run& run, Task& task);
  colltool_progress descend(Run& run, Task& task);
  void hand_down(Run& run, Task& task, const Ring::Claim& claim);

  uint64_t start_of(int index) const { return starts_.empty() ? index * block_bytes_ : starts_[index]; }
  int block_at(uint64_t offset) const;
  Span sent_up(const Task& task, const Route::Branch& branch) const;
  Span sent_down(const Task& task, const Route::Branch& branch) const;
  Span wanted(const Run& run, const Task& task) const;
  template <typename Copy>
  void for_blocks(const Run& run, Span span, Copy copy) const;
  void deliver(Run& run, Span span, const std::byte* from) const;

  const Groups* groups_ = nullptr;
  uint64_t wanted_chunk_bytes_ = 0;
  colltool_collective collective_{};
  bool reduces_ = false;
  bool scatters_result_ = false;  // from the top head straight to those who want a part
  uint64_t block_bytes_ = 0;
  std::vector<uint64_t> starts_;  // of uneven blocks, and their end
  uint64_t total_ = 0;
  uint64_t label_ = 0;
  uint64_t chunks_ = 0;
  uint64_t first_open_ = 0;
  uint64_t next_open_ = 0;
  std::array<Task, window> tasks_;
  std::vector<int> readers_;
};

// For a message of so many bytes in all.
uint64_t level_chunk_bytes(uint64_t total, bool reduces, bool is_oversubscribed);

}  // namespace shm
