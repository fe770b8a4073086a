#include "bench/work.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace colltool::bench {
namespace {

// Each step needs the one before, and none touches memory.
[[gnu::noinline]] void compute_steps(uint64_t steps) {
  static volatile uint64_t kept = 0;
  uint64_t state = kept;
  for (uint64_t step = 0; step < steps; ++step) state = hash_combine(state, step);
  kept = state;
}

}  // namespace

Work::Work(Stage& stage, WorkKind kind, double seconds, int tests)
    : kind_(kind), pieces_(tests + 1), piece_seconds_(seconds / pieces_) {
  if (kind != WorkKind::compute) return;
  constexpr uint64_t trial_steps = 20000;
  std::vector<double> steps_a_second = {0};
  for (int attempt = 0; attempt < 10; ++attempt) {
    const double start = now();
    compute_steps(trial_steps);
    steps_a_second[0] = std::max(steps_a_second[0], trial_steps / (now() - start));
  }
  stage.take_largest(steps_a_second);
  piece_steps_ = static_cast<uint64_t>(steps_a_second[0] * piece_seconds_);
}

void Work::do_piece() const {
  kind_ == WorkKind::compute ? compute_steps(piece_steps_) : sleep_for(piece_seconds_);
}

}  // namespace colltool::bench
