#pragma once

#include <colltool/plugin/direct.h>

#include <atomic>
#include <cstddef>
#include <cstring>

namespace shm {

// A call to memcpy costs more than copying a few words.
inline void copy_bytes(std::byte* to, const std::byte* from, size_t bytes) {
  if (bytes >= 8 && bytes <= 16) {
    std::memcpy(to, from, 8);
    std::memcpy(to + bytes - 8, from + bytes - 8, 8);
  } else {
    std::memcpy(to, from, bytes);
  }
}

// The values of the parameter `stores`.
enum class Stores { automatic, ordinary, streaming };

// Copies with the kind of store that suits the destination.
class Copier {
 public:
  explicit Copier(const colltool_team& team) : team_(team) {}

  void begin_short_run() { streams_into_result_ = false; }
  void begin_run(Stores stores, uint64_t result_bytes);

  // A reader cannot tell which kind of store was used, so each writer chooses alone.
  void into_slot(std::byte* to, const std::byte* from, size_t bytes) {
    bytes < least_streamed_bytes ? copy_bytes(to, from, bytes) : long_into_slot(to, from, bytes);
  }
  // A caller that may not stream can do the copy itself, and count it.
  bool may_stream(size_t bytes) const {
    return bytes >= least_streamed_bytes &&
           (streams() || (stores_ == Stores::automatic && bytes_until_trial_ <= 0));
  }
  void count_ordinary(size_t bytes) { bytes_until_trial_ -= static_cast<int64_t>(bytes); }

  void into_result(std::byte* to, const std::byte* from, size_t bytes) const {
    streams_into_result_ ? team_.copy_streaming(to, from, bytes) : copy_bytes(to, from, bytes);
  }

 private:
  static constexpr size_t least_streamed_bytes = 2 << 10;
  static constexpr int64_t bytes_between_trials = 2 << 20;
  static constexpr int most_votes = 3;  // so that one disturbed trial changes nothing

  bool streams() const {
    return stores_ == Stores::automatic ? streaming_votes_ > most_votes / 2 : stores_ == Stores::streaming;
  }
  void long_into_slot(std::byte* to, const std::byte* from, size_t bytes);
  void trial(std::byte* to, const std::byte* from, size_t bytes);

  const colltool_team& team_;
  Stores stores_ = Stores::automatic;
  bool streams_into_result_ = false;
  int streaming_votes_ = 0;
  int64_t bytes_until_trial_ = bytes_between_trials / 2;
  int64_t ordinary_cost_ = 0;             // nanoseconds for each KiB, while the trial's second half is due
  std::atomic<bool> store_drain_{false};  // exchanged to make earlier stores complete
};

}  // namespace shm
