// Sliced reduce and allreduce: all post each chunk, each rank reduces one slice of it and posts that, and
// those who want the result collect the slices. Two hops, but a rank reads about twice the vector however
// many ranks there are. Rank order is kept.
#pragma once

#include "run.hpp"

namespace shm {

class Sliced {
 public:
  template <colltool_collective C>
  colltool_progress start(Run& run) {
    chunks_ = run.chunks_in(run.call().bytes);
    wants_result_ = C == COLLTOOL_ALLREDUCE || run.rank == run.call().root;
    round_ = 0;
    stage_ = Stage::post;
    next_owner_ = 0;
    reduction_.restart();
    return advance<C>(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    return advance_round(run);
  }

 private:
  // Round r posts chunk r at position 2r, reduces chunk r - lag and posts the slice at position 2r + 1,
  // and collects chunk r - 2 lag. The lag lets a rank work while its peers catch up.
  static constexpr uint64_t lag = 2;
  static_assert(2 * lag + 2 < Ring::bulk_count, "a writer must never wait for a slot of its own round");
  enum class Stage { post, reduce, collect };

  static Position operand_position(uint64_t chunk) { return upper_positions + 2 * chunk; }
  static Position slice_position(uint64_t chunk) { return operand_position(chunk + lag) + 1; }
  colltool_progress advance_round(Run& run);
  static colltool_progress post(Run& run, uint64_t chunk);
  colltool_progress reduce(Run& run, uint64_t chunk);
  colltool_progress collect(Run& run, uint64_t chunk);

  uint64_t chunks_ = 0;
  uint64_t round_ = 0;
  Stage stage_ = Stage::post;
  bool wants_result_ = false;
  int next_owner_ = 0;
  OrderedReduction reduction_;
};

}  // namespace shm
