// The part of a message that goes through one slot. Patterns take either kind as a template argument, so
// that short messages pay for no arithmetic on chunks.
#pragma once

#include "run.hpp"

namespace shm {

class Chunk {
 public:
  Chunk(Run& run, uint64_t index) : run_(run), index_(index) {}

  uint64_t index() const { return index_; }
  uint64_t offset() const { return index_ * run_.chunk_bytes; }
  bool is_within(uint64_t total) const { return offset() < total; }
  size_t bytes(uint64_t total) const { return run_.bytes_of_chunk(index_, total); }
  bool is_last(uint64_t total) const { return total - offset() <= run_.chunk_bytes; }
  uint64_t label(uint64_t total) const { return run_.label_of(total); }

  void into_slot(std::byte* to, const std::byte* from, size_t size) const {
    run_.copier.into_slot(to, from, size);
  }
  void into_result(std::byte* to, const std::byte* from, size_t size) const {
    run_.copier.into_result(to, from, size);
  }

 private:
  Run& run_;
  uint64_t index_;
};

// All of a message of 1 to eager_bytes bytes.
class Whole {
 public:
  Whole(Run& /*run*/, uint64_t /*index*/) {}

  uint64_t index() const { return 0; }
  uint64_t offset() const { return 0; }
  bool is_within(uint64_t /*total*/) const { return true; }
  size_t bytes(uint64_t total) const {
    if (total > eager_bytes) __builtin_unreachable();
    return total;
  }
  bool is_last(uint64_t /*total*/) const { return true; }
  uint64_t label(uint64_t total) const { return total; }

  void into_slot(std::byte* to, const std::byte* from, size_t size) const { copy_bytes(to, from, size); }
  void into_result(std::byte* to, const std::byte* from, size_t size) const { copy_bytes(to, from, size); }
};

}  // namespace shm
