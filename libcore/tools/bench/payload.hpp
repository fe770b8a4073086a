// One rank's buffers for a case: fresh data for each call, and the check of its result. It needs no MPI.
#pragma once

#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "bench/case.hpp"

namespace colltool::bench {

class Payload {
 public:
  Payload(const Case& test, int rank, int ranks);

  // A bcast has only recv().
  std::byte* send() const { return send_.get(); }
  std::byte* recv() const { return recv_.get(); }

  // Writes new values, as a program would: unchanged data would stay in the readers' caches, and would
  // hide a call that did nothing. All ranks must do this equally often.
  void rewrite();
  // The first element of recv() that differs from what MPI defines, with sums as the reduction.
  std::optional<uint64_t> first_wrong_element() const;

 private:
  // Data repeats with a period, so that writing and checking it are copies and comparisons.
  using Pattern = std::vector<std::byte>;
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };
  using Buffer = std::unique_ptr<std::byte, Free>;
  struct Block {
    Pattern pattern;
    uint64_t first_element;  // where in the senders' buffers it comes from
  };

  static Buffer allocate(uint64_t bytes);
  Pattern sum_of_ranks(int first, int end) const;
  void expect_blocks(int rank, int ranks);
  const std::byte* start_in(const Pattern& pattern, uint64_t first_element) const;

  Case case_;
  uint64_t shift_ = 0;
  uint64_t own_bytes_ = 0;
  Pattern own_;
  std::vector<Block> expected_;
  Buffer send_, recv_;
};

}  // namespace colltool::bench
