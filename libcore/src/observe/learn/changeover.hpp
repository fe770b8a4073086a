#pragma once

#include <atomic>
#include <cstdint>

namespace colltool::observe {

// Lets the ranks of a node begin to act on some news at the same call, although none may wait for another and
// any may be many calls ahead. It lies in shared memory, which starts as zeros.
class Changeover {
 public:
  // Once for each rank.
  void note_informed() { informed_.fetch_add(1); }

  // Each rank asks for its calls 1, 2, 3 and so on until it is due. The first rank to reach a call decides
  // for all.
  bool is_due(uint64_t call, int ranks) {
    uint64_t decided = decided_.load();
    while (decided % 2 == 0 && decided / 2 < call) {
      const uint64_t decision = 2 * call + (informed_.load() == ranks ? 1 : 0);
      if (decided_.compare_exchange_weak(decided, decision)) decided = decision;
    }
    return decided == 2 * call + 1;
  }

 private:
  std::atomic<uint64_t> decided_;  // twice the latest call that is decided, plus 1 if it is due then
  std::atomic<int> informed_;
};

}  // namespace colltool::observe
