#include "strided/copy.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace colltool::strided {
namespace {

// Blocks of one size at even distances.
struct Series {
  uintptr_t address;
  uint64_t stride;
};

// Walks through a run's blocks.
class Cursor {
 public:
  explicit Cursor(const Memory& memory) {
    uint64_t skipped = memory.skipped_bytes;
    *top_ = {&memory.run, nullptr, nullptr, 0, 0};
    while (true) {
      const Run& run = *top_->run;
      top_->repetition = skipped < run.bytes ? 0 : skipped / run.bytes;
      skipped -= top_->repetition * run.bytes;
      if (run.inner == nullptr) break;
      const Entry* entry =
          &*std::prev(std::ranges::upper_bound(run.inner->runs(), skipped, {}, &Entry::bytes_before));
      skipped -= entry->bytes_before;
      enter(entry);
    }
    address_ = top_->start() + skipped;
    left_ = top_->run->bytes - skipped;
  }
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;

  // Of the current block.
  uint64_t left() const { return left_; }
  // These take at most left() bytes. Whether that is a whole block, and more follow at even distances.
  bool repeats(uint64_t bytes) const { return bytes == top_->run->bytes && blocks_left() > 1; }
  uint64_t most_blocks_of(uint64_t bytes) const { return repeats(bytes) ? blocks_left() : left_ / bytes; }

  Series take(uint64_t blocks, uint64_t bytes) {
    const bool is_whole = bytes == top_->run->bytes;
    const Series series{address_, is_whole ? top_->run->stride : bytes};
    top_->repetition += is_whole ? blocks - 1 : 0;
    address_ += blocks * bytes;
    left_ -= is_whole ? bytes : blocks * bytes;
    return series;
  }

  // Only if more bytes follow.
  void leave_block_if_empty() {
    if (left_ != 0) return;
    while (++top_->repetition == top_->run->count) {
      if (top_->next != top_->end) {
        top_->run = top_->next++;
        top_->repetition = 0;
        break;
      }
      --top_;
    }
    while (top_->run->inner != nullptr) enter(top_->run->inner->runs().data());
    address_ = top_->start();
    left_ = top_->run->bytes;
  }

 private:
  using Entry = TypeMap::Entry;
  struct Level {
    const Run* run;
    const Entry* next;
    const Entry* end;
    uintptr_t origin;
    uint64_t repetition;

    uintptr_t start() const { return origin + run->offset + repetition * run->stride; }
  };

  uint64_t blocks_left() const { return top_->run->count - top_->repetition; }
  void enter(const Entry* entry) {
    const std::vector<Entry>& runs = top_->run->inner->runs();
    top_[1] = {entry, entry + 1, runs.data() + runs.size(), top_->start(), 0};
    ++top_;
  }

  std::array<Level, TypeMap::deepest + 1> levels_;
  Level* top_ = levels_.data();
  uintptr_t address_ = 0;
  uint64_t left_ = 0;
};

void copy_block(uintptr_t to, uintptr_t from, uint64_t bytes) {
  std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<const void*>(from), bytes);
}

// For blocks of `Width` bytes up to twice that, where a call to memcpy would cost more than the copy.
template <uint64_t Width>
void copy_short_blocks(Series to, Series from, uint64_t blocks, uint64_t bytes) {
  const uint64_t rest = bytes - Width;
  for (; blocks != 0; --blocks, to.address += to.stride, from.address += from.stride) {
    copy_block(to.address, from.address, Width);
    if (rest != 0) copy_block(to.address + rest, from.address + rest, Width);
  }
}

[[gnu::always_inline]] inline void copy_blocks(Series to, Series from, uint64_t blocks, uint64_t bytes) {
  if (bytes > 64) {
    for (; blocks != 0; --blocks, to.address += to.stride, from.address += from.stride)
      copy_block(to.address, from.address, bytes);
    return;
  }
  if (bytes >= 32) return copy_short_blocks<32>(to, from, blocks, bytes);
  if (bytes >= 16) return copy_short_blocks<16>(to, from, blocks, bytes);
  if (bytes >= 8) return copy_short_blocks<8>(to, from, blocks, bytes);
  if (bytes >= 4) return copy_short_blocks<4>(to, from, blocks, bytes);
  if (bytes >= 2) return copy_short_blocks<2>(to, from, blocks, bytes);
  copy_short_blocks<1>(to, from, blocks, bytes);
}

}  // namespace

void copy(const Memory& to, const Memory& from, uint64_t bytes) {
  if (bytes == 0) return;
  if (to.run.is_one_block() && from.run.is_one_block())
    return copy_block(to.run.offset + to.skipped_bytes, from.run.offset + from.skipped_bytes, bytes);
  for (Cursor target(to), source(from);; target.leave_block_if_empty(), source.leave_block_if_empty()) {
    const uint64_t block = std::min({target.left(), source.left(), bytes});
    const bool repeats = target.repeats(block) || source.repeats(block);
    const uint64_t blocks =
        repeats ? std::min({target.most_blocks_of(block), source.most_blocks_of(block), bytes / block}) : 1;
    copy_blocks(target.take(blocks, block), source.take(blocks, block), blocks, block);
    bytes -= blocks * block;
    if (bytes == 0) return;
  }
}

}  // namespace colltool::strided
