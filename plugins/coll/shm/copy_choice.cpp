#include "copy_choice.hpp"

#include <algorithm>

namespace shm {

void CopyChoice::note_cost(int64_t cost, uint64_t runs) {
  constexpr int64_t clear_percent = 130, least_gain_percent = 105, most_percent = 1600;
  if (samples_ == 0) first_trial_run_ = runs;
  int64_t& least = least_costs_[way() == way_ ? 0 : 1];
  least = std::min(least, std::max<int64_t>(cost, 1));
  if (++samples_ % 4 != 0) return;
  const auto [faster, slower] = std::minmax(least_costs_[0], least_costs_[1]);
  const int64_t percent = std::min(100 * slower / faster, most_percent);
  // The first calls of all also pay for the pages of the slots and of the program's buffers.
  const bool is_clear = percent >= clear_percent && (next_trial_run_ != 0 || least_costs_[0] == faster);
  if (samples_ == 4 && !is_clear) return;
  if (least_costs_[1] == faster && percent >= least_gain_percent) way_ = other();
  end_trial(runs, percent);
}

void CopyChoice::note_single_copy_impossible(uint64_t runs) {
  if (samples_ == 0) first_trial_run_ = runs;
  way_ = Way::slots;
  end_trial(runs, 200);
}

// The pause is a multiple of the trial's length, which tells how rare these calls are, and of what it lost.
void CopyChoice::end_trial(uint64_t runs, int64_t loss_percent) {
  constexpr uint64_t least_length = 8, pause_factor = 24;
  next_trial_run_ =
      runs + std::max(runs - first_trial_run_, least_length) * pause_factor * loss_percent / 100;
  samples_ = 0;
  least_costs_ = {INT64_MAX, INT64_MAX};
}

}  // namespace shm
