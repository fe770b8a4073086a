#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace colltool::plan {

// An immutable list of numbers, kept as runs and strides, or flat where that is smaller. Copies share
// their storage, and a list with one stride needs none.
class Sequence {
 public:
  // Gives lasting storage with a copy of a large table, perhaps shared with other processes. Any thread
  // may call it. If it is empty or returns null, the table goes on the heap.
  using Store = std::function<std::shared_ptr<const int32_t[]>(std::span<const int32_t>)>;

  Sequence() = default;
  explicit Sequence(std::span<const int32_t> values, const Store& store = {});
  // 0, 1, 2 and so on.
  static Sequence counting(int32_t count) { return strided(count, 0, 1); }
  static Sequence strided(int32_t count, int32_t first, int32_t stride);

  int32_t size() const { return size_; }
  int32_t operator[](int32_t index) const {
    return table_ ? look_up(index) : static_cast<int32_t>(first_ + stride_ * static_cast<uint32_t>(index));
  }
  // Equal for equal values, in all processes.
  uint64_t digest() const;
  bool operator==(const Sequence& other) const;
  std::vector<int32_t> values() const;

 private:
  struct Table;

  int32_t look_up(int32_t index) const;

  // Equal values always take the same form, so that forms can be compared and hashed in their place.
  int32_t size_ = 0;
  uint32_t first_ = 0, stride_ = 0;  // without a table; unsigned, since differences may wrap around
  std::shared_ptr<const Table> table_;
};

// A lasting copy of `values`, from the store if they are many.
std::shared_ptr<const int32_t[]> lasting_copy(std::span<const int32_t> values, const Sequence::Store& store);

}  // namespace colltool::plan
