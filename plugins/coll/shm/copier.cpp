#include "copier.hpp"

#include <algorithm>
#include <chrono>

namespace shm {

void Copier::begin_run(Stores stores, uint64_t result_bytes) {
  constexpr uint64_t uncached_result_bytes = 8 << 20;
  stores_ = stores;
  streams_into_result_ = result_bytes >= uncached_result_bytes;
}

void Copier::long_into_slot(std::byte* to, const std::byte* from, size_t bytes) {
  if (stores_ == Stores::automatic) bytes_until_trial_ -= static_cast<int64_t>(bytes);
  if (stores_ == Stores::automatic && bytes_until_trial_ <= 0) return trial(to, from, bytes);
  streams() ? team_.copy_streaming(to, from, bytes) : copy_bytes(to, from, bytes);
}

// Times one copy of each kind, one after the other. An ordinary store must first take the line from the
// last reader's cache, which between some cores costs more than writing to memory. The topology does not
// tell: a virtual machine's cores move.
void Copier::trial(std::byte* to, const std::byte* from, size_t bytes) {
  using Clock = std::chrono::steady_clock;
  // The reader pays for streaming too, by reading from memory.
  constexpr int64_t needed_advantage_percent = 160;
  const bool is_streaming = ordinary_cost_ != 0;
  const Clock::time_point start = Clock::now();
  is_streaming ? team_.copy_streaming(to, from, bytes) : copy_bytes(to, from, bytes);
  store_drain_.exchange(true);
  // In integers, since the floating-point flags and traps are the program's.
  const int64_t cost =
      std::chrono::nanoseconds(Clock::now() - start).count() * int64_t{1024} / static_cast<int64_t>(bytes);
  if (is_streaming) {
    const bool streaming_wins = 100 * ordinary_cost_ > needed_advantage_percent * cost;
    streaming_votes_ = std::clamp(streaming_votes_ + (streaming_wins ? 1 : -1), 0, most_votes);
    const bool is_settled = streaming_votes_ == 0 || streaming_votes_ == most_votes;
    bytes_until_trial_ = is_settled ? bytes_between_trials : bytes_between_trials / 8;
  }
  ordinary_cost_ = is_streaming ? 0 : std::max<int64_t>(cost, 1);
}

}  // namespace shm
