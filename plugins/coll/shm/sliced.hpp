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
    first_ = run.ring.take_stamps(2 * (chunks_ + lag));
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
  // Round r posts chunk r under stamp 2r, reduces chunk r - lag and posts the slice under stamp 2r + 1,
  // and collects chunk r - 2 lag. The lag lets a rank work while its peers catch up.
  static constexpr uint64_t lag = 2;
  static_assert(2 * lag + 2 < Ring::bulk_count, "a writer must never wait for a slot of its own round");
  enum class Stage { post, reduce, collect };

  colltool_progress advance_round(Run& run);
  colltool_progress post(Run& run, uint64_t chunk) const;
  colltool_progress reduce(Run& run, uint64_t chunk);
  colltool_progress collect(Run& run, uint64_t chunk);

  Stamp first_ = 0;
  uint64_t chunks_ = 0;
  uint64_t round_ = 0;
  Stage stage_ = Stage::post;
  bool wants_result_ = false;
  int next_owner_ = 0;
  OrderedReduction reduction_;
};

}  // namespace shm
