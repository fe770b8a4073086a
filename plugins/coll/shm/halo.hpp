// Halo: the neighborhood alltoalls. A rank does work only for its own edges, and waits only for its
// neighbors.
#pragma once

#include "piece.hpp"

namespace shm {

class Halo {
 public:
  template <colltool_collective C>
  colltool_progress start(Run& run) {
    return begin(run) ? exchange(run) : COLLTOOL_FAILED;
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    return exchange(run);
  }

  Position writes_from() const { return writer_.position; }

 private:
  // The edges between two ranks take successive positions, from one that depends on their distance. An empty
  // block takes a slot too, so that both ends count alike.
  struct Cursor {
    int edge = 0;
    uint64_t chunk = 0;
    Position position = 0;  // end_of_run once it is through

    bool is_done() const { return position == end_of_run; }
  };

  bool begin(Run& run);
  colltool_progress exchange(Run& run);
  void seek(const Run& run, Cursor& cursor, int direction) const;
  bool try_write(Run& run);
  colltool_progress try_read(Run& run);
  bool copy_own(Run& run);

  Cursor writer_, reader_;
  int own_edges_ = 0;  // They come first in both lists.
  int own_copied_ = 0;
};

}  // namespace shm
