// Single copy: ranks post their buffers' addresses, copy straight between address spaces, and post how
// that went. Serves bcast, gather, scatter, allgather and alltoall, with the copying spread over the ranks.
// Two hops, and system calls that pin pages, so it suits only long messages.
#pragma once

#include "run.hpp"

namespace shm {

class SingleCopy {
 public:
  // After a run that is done, and alike on all ranks: whether it must be done again in another way. A rank's
  // buffer may have gaps, or the system may refuse a copy that it allowed at set-up.
  bool was_in_vain() const { return error_ != 0; }
  bool was_refused() const { return refusal_ != 0; }
  int refusal() const { return refusal_; }

  template <colltool_collective C>
  colltool_progress start(Run& run) {
    restart();
    return advance_stage(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    return advance_stage(run);
  }

 private:
  struct Addresses {
    uint64_t send;
    uint64_t recv;
    bool has_gaps;
  };
  // Between this rank and one peer, which may be itself.
  struct Transfer {
    bool is_write;
    uint64_t from_offset;
    uint64_t to_offset;
    uint64_t bytes;
  };
  enum class Stage { post_addresses, transfer, post_outcome, collect_outcomes };

  static Transfer transfer_with(const Run& run, int peer);
  void restart();
  colltool_progress advance_stage(Run& run);
  colltool_progress transfer(Run& run);
  colltool_progress collect_outcomes(Run& run);

  Stage stage_ = Stage::post_addresses;
  int step_ = 0;
  uint64_t copied_ = 0;
  int error_ = 0;
  int refusal_ = 0;
  bool has_stranger_ = false;  // a rank that gave another size, or sat out
  bool lacks_data_ = false;
};

}  // namespace shm
