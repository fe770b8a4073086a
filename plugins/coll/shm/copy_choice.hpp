// Which way of copying is faster for a team: through slots, or once between address spaces. That depends on
// the processor, the kernel and where the ranks sit, so it is measured on the program's own calls.
//
// All ranks hold the same choice. It changes only by values that all have seen, in a run that all took part
// in, and trials begin by the count of runs. So a call on which ranks disagree leaves them in step.
#pragma once

#include <array>
#include <cstdint>

namespace shm {

enum class Way : uint8_t { slots, single_copy };

// For one collective, and sizes within a factor of two.
class CopyChoice {
 public:
  explicit CopyChoice(uint64_t bytes);

  bool is_on_trial(uint64_t runs) const { return runs >= next_trial_run_; }
  // For the next call.
  Way way() const { return samples_ < 0 || samples_ / repeats_ % 2 == 0 ? way_ : other(); }

  // The slowest rank's cost of a trial's call, for each byte.
  void note_cost(int64_t cost, uint64_t runs);
  void note_single_copy_impossible(uint64_t runs);

 private:
  Way other() const { return way_ == Way::slots ? Way::single_copy : Way::slots; }
  void end_trial(uint64_t runs, int64_t pause_percent);

  Way way_ = Way::slots;
  int repeats_;  // of one way in a trial, since the first call finds the caches as the other way left them
  int samples_;  // in this trial; negative while the first calls warm the slots up
  std::array<int64_t, 2> least_costs_{INT64_MAX, INT64_MAX};  // of `way_`, and of the other
  uint64_t first_trial_run_ = 0;
  uint64_t next_trial_run_ = 0;
};

}  // namespace shm
