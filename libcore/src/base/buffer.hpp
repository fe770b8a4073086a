#pragma once

#include <cstddef>
#include <memory>

namespace colltool {

// Uninitialised memory that is kept from one use to the next.
class Buffer {
 public:
  std::byte* data() const { return bytes_.get(); }

  // Makes room for `bytes`; the content is lost.
  void fit(size_t bytes) {
    if (bytes <= capacity_) return;
    *this = {};
    bytes_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
    capacity_ = bytes;
  }

  // Lets go of memory too large to hold on to; a call of that size hardly notices allocating it again.
  void trim() {
    constexpr size_t most_kept_bytes = 256 << 10;
    if (capacity_ > most_kept_bytes) *this = {};
  }

 private:
  std::unique_ptr<std::byte[]> bytes_;
  size_t capacity_ = 0;
};

}  // namespace colltool
