#include "copy_choice.hpp"

#include <algorithm>

namespace shm {

namespace {

constexpr uint64_t warm_up_bytes = 2 << 20;  // for the slots' pages, and for the choice of stores
constexpr uint64_t uncached_bytes = 4 << 20;

}  // namespace

CopyChoice::CopyChoice(uint64_t bytes)
    : repeats_(bytes < uncached_bytes ? 2 : 1),
      samples_(-static_cast<int>(std::clamp<uint64_t>(warm_up_bytes / bytes, 1, 64))) {}

void CopyChoice::note_cost(int64_t cost, uint64_t runs) {
  constexpr int64_t clear_percent = 130, least_gain_percent = 105, most_percent = 1600;
  if (samples_ == 0) first_trial_run_ = runs;
  if (samples_ >= 0) {
    int64_t& least = least_costs_[way() == way_ ? 0 : 1];
    least = std::min(least, std::max<int64_t>(cost, 1));
  }
  if (++samples_ <= 0 || samples_ % (2 * repeats_) != 0) return;
  const auto [faster, slower] = std::minmax(least_costs_[0], least_costs_[1]);
  const int64_t percent = std::min(100 * slower / faster, most_percent);
  const bool changes = least_costs_[1] == faster && percent >= least_gain_percent;
  if (samples_ == 2 * repeats_ && (changes || percent < clear_percent)) return;  // A second round decides.
  if (changes) way_ = other();
  // A change is soon checked again, in case the trial was disturbed.
  end_trial(runs, changes ? 20 : percent);
}

void CopyChoice::note_single_copy_impossible(uint64_t runs) {
  if (samples_ == 0) first_trial_run_ = runs;
  way_ = Way::slots;
  end_trial(runs, 200);
}

// The pause is a multiple of the trial's length, which tells how rare these calls are.
void CopyChoice::end_trial(uint64_t runs, int64_t pause_percent) {
  constexpr uint64_t least_length = 8, pause_factor = 24;
  next_trial_run_ =
      runs + std::max(runs - first_trial_run_, least_length) * pause_factor * pause_percent / 100;
  samples_ = 0;
  least_costs_ = {INT64_MAX, INT64_MAX};
}

}  // namespace shm
