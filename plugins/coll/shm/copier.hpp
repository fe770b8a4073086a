#pragma once

#include <colltool/plugin/direct.h>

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

  void begin_short_run() { streams_into_slots_ = streams_into_result_ = false; }

  void begin_run(Stores stores, uint64_t result_bytes);
  void into_slot(std::byte* to, const std::byte* from, size_t bytes) const {
    streams_into_slots_ ? team_.copy_streaming(to, from, bytes) : copy_bytes(to, from, bytes);
  }
  void into_result(std::byte* to, const std::byte* from, size_t bytes) const {
    streams_into_result_ ? team_.copy_streaming(to, from, bytes) : copy_bytes(to, from, bytes);
  }

 private:
  const colltool_team& team_;
  bool streams_into_slots_ = false;
  bool streams_into_result_ = false;
};

}  // namespace shm
