// The part of a message that goes through one slot. Patterns take either kind as a template argument, so
// that short messages pay for no arithmetic on chunks.
#pragma once

#include "run.hpp"

namespace shm {

class Chunk {
 public:
  Chunk(Run& run, uint64_t index) : run_(run), index_(index) {}

  uint64_t index() const { return index_; }
  int64_t offset() const { return static_cast<int64_t>(index_ * run_.chunk_bytes); }
  bool is_within(uint64_t total) const { return index_ * run_.chunk_bytes < total; }
  size_t bytes(uint64_t total) const { return run_.bytes_of_chunk(index_, total); }
  bool is_last(uint64_t total) const { return total - offset() <= run_.chunk_bytes; }
  uint64_t label(uint64_t total) const { return run_.label_of(total); }

  void into_slot(std::byte* to, bool from_recv, int64_t at, size_t size) const {
    run_.into_slot(to, from_recv, at, size);
  }
  void into_result(int64_t at, const std::byte* from, size_t size) const { run_.into_result(at, from, size); }
  void copy_own(int64_t recv_at, int64_t send_at, size_t size) const {
    run_.copy_own(recv_at, send_at, size);
  }
  const std::byte* input_at(int64_t at, size_t size) const { return run_.input_at(at, size); }
  std::byte* result_at(int64_t at) const { return run_.result_at(at); }
  void deliver(int64_t at, size_t size) const { run_.deliver(at, size); }

 private:
  Run& run_;
  uint64_t index_;
};

// All of a message of 1 to eager_bytes bytes, in buffers that have no gaps.
class Whole {
 public:
  Whole(Run& run, uint64_t /*index*/) : run_(run) {}

  uint64_t index() const { return 0; }
  int64_t offset() const { return 0; }
  bool is_within(uint64_t /*total*/) const { return true; }
  size_t bytes(uint64_t total) const {
    if (total > eager_bytes) __builtin_unreachable();
    return total;
  }
  bool is_last(uint64_t /*total*/) const { return true; }
  uint64_t label(uint64_t total) const { return total; }

  void into_slot(std::byte* to, bool from_recv, int64_t at, size_t size) const {
    copy_bytes(to, (from_recv ? run_.recv() : run_.send()) + at, size);
  }
  void into_result(int64_t at, const std::byte* from, size_t size) const {
    copy_bytes(run_.recv() + at, from, size);
  }
  void copy_own(int64_t recv_at, int64_t send_at, size_t size) const {
    into_result(recv_at, run_.send() + send_at, size);
  }
  const std::byte* input_at(int64_t at, size_t /*size*/) const { return run_.input() + at; }
  std::byte* result_at(int64_t at) const { return run_.recv() + at; }
  void deliver(int64_t /*at*/, size_t /*size*/) const {}

 private:
  Run& run_;
};

}  // namespace shm
