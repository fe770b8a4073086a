// The neighborhood allgathers: a rank writes its block once, chunk by chunk, and all its targets read it
// from there.
#pragma once

#include "piece.hpp"

namespace shm {

class HaloPosting {
 public:
  template <colltool_collective C>
  colltool_progress start(Run& run) {
    begin(run);
    return exchange(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    return exchange(run);
  }

  Position writes_from() const { return written_ < own_chunks_ ? written_ : end_of_run; }

 private:
  void begin(Run& run);
  colltool_progress exchange(Run& run);
  bool try_write(Run& run);
  colltool_progress try_read(Run& run);

  colltool_block own_{};
  uint64_t own_chunks_ = 0;  // An empty block takes one too, which tells its readers so.
  uint64_t written_ = 0;
  // Each chunk is read from all sources before the next.
  uint64_t chunks_ = 0;
  uint64_t read_ = 0;
  int next_source_ = 0;
  std::vector<uint64_t> totals_;  // by source, as its first chunk tells
};

}  // namespace shm
