// Where the bytes of a datatype lie, as strided runs. Offsets and strides wrap around, so they may go back.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace colltool::strided {

class TypeMap;
using SharedMap = std::shared_ptr<const TypeMap>;

// `count` repetitions, `stride` apart, of `bytes` that lie side by side or as `inner` says.
struct Run {
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t count = 1;
  uint64_t stride = 0;
  const TypeMap* inner = nullptr;

  bool is_one_block() const { return count == 1 && inner == nullptr; }
};

// `count` times a block, or a map that is not empty, in the simplest form. A map must outlive its run.
Run repeated(uint64_t block_bytes, uint64_t offset, uint64_t count, uint64_t stride);
Run repeated(const TypeMap& map, uint64_t offset, uint64_t count, uint64_t stride);

class TypeMap {
 public:
  static constexpr int deepest = 16;

  struct Entry : Run {
    uint64_t bytes_before;
  };

  // Both add bytes after all earlier ones, in the order of packing.
  void append_block(uint64_t offset, uint64_t bytes);
  void append(const SharedMap& part, uint64_t offset, uint64_t count, uint64_t stride);

  // None is empty.
  const std::vector<Entry>& runs() const { return runs_; }
  uint64_t bytes() const { return bytes_; }
  // The levels of maps, with this one. Only up to `deepest` can be copied.
  int depth() const { return depth_; }
  // Of the lowest byte, and the end of the highest.
  int64_t begin() const { return begin_; }
  int64_t end() const { return end_; }

 private:
  void push(const Run& run);
  bool extend_last(const Run& run);

  std::vector<Entry> runs_;
  std::vector<SharedMap> parts_;  // that runs point into
  uint64_t bytes_ = 0;
  int depth_ = 1;
  int64_t begin_ = INT64_MAX;
  int64_t end_ = INT64_MIN;
};

}  // namespace colltool::strided
