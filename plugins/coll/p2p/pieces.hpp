// How buffers divide among ranks, and small aids that all algorithms use.
#pragma once

#include <algorithm>
#include <colltool/plugin/planner.hpp>
#include <vector>

namespace colltool::p2p {

using plugin::Builder;
using plugin::Place;
using plugin::recv_buffer;
using plugin::send_buffer;

// The rank `distance` places after this one around the ring; negative distances go back.
inline int neighbour(const Builder& b, int64_t distance) {
  return static_cast<int>(((b.rank + distance) % b.ranks + b.ranks) % b.ranks);
}

// Both sides know when a piece is empty, so no message is needed.
inline void send_data(Builder& b, int peer, Place from, uint64_t bytes) {
  if (bytes != 0) b.send(peer, from, bytes);
}
inline void recv_data(Builder& b, int peer, Place to, uint64_t bytes) {
  if (bytes != 0) b.recv(peer, to, bytes);
}

// Before a send of so many bytes. Long sends in flight share the link, so that the most urgent would end no
// sooner than the rest; such a send waits for all earlier steps, of its own segment if the plan repeats.
inline void wait_if_long(Builder& b, uint64_t bytes) {
  constexpr uint64_t long_bytes = 4096;  // Anything shorter has left before the next is posted.
  if (bytes >= long_bytes) b.fence();
}

// A piece of a buffer for each rank. Only given blocks take memory for each rank.
class Pieces {
 public:
  // The given blocks, or else blocks of `call.bytes` in rank order.
  static Pieces sent(const Builder& b) { return {b.ranks, b.call.bytes, 0, 0, b.call.send_blocks}; }
  static Pieces received(const Builder& b) { return {b.ranks, b.call.bytes, 0, 0, b.call.recv_blocks}; }
  static Pieces of(const std::vector<colltool_block>& blocks) {
    return {static_cast<int>(blocks.size()), 0, 0, 0, blocks.data()};
  }
  // The call's vector, cut as evenly as whole elements allow.
  static Pieces slices(const Builder& b) {
    const uint64_t element = b.call.element_bytes, count = b.call.bytes / element;
    return {b.ranks, count / b.ranks * element, count % b.ranks, element, nullptr};
  }

  int64_t offset(int index) const {
    if (blocks_ != nullptr) return blocks_[index].offset;
    return static_cast<int64_t>(index * bytes_ + std::min<uint64_t>(index, longer_) * extra_bytes_);
  }

  uint64_t bytes(int index) const {
    if (blocks_ != nullptr) return blocks_[index].bytes;
    return bytes_ + (static_cast<uint64_t>(index) < longer_ ? extra_bytes_ : 0);
  }

  // Of the pieces [first, end), which must follow one another with no gaps.
  uint64_t bytes(int first, int end) const { return offset(end - 1) + bytes(end - 1) - offset(first); }

  uint64_t largest() const {
    uint64_t most = bytes(0);
    for (int index = 1; blocks_ != nullptr && index < count_; ++index) most = std::max(most, bytes(index));
    return most;
  }

 private:
  Pieces(int count, uint64_t each, uint64_t longer, uint64_t extra_bytes, const colltool_block* blocks)
      : count_(count), bytes_(each), longer_(longer), extra_bytes_(extra_bytes), blocks_(blocks) {}

  int count_;
  uint64_t bytes_;
  uint64_t longer_;  // so many pieces at the start have extra_bytes_ more
  uint64_t extra_bytes_;
  const colltool_block* blocks_;
};

// Hands out up to `count` scratch areas in rotation, each made at its first use.
class Rotation {
 public:
  Rotation(Builder& b, size_t count, uint64_t bytes) : builder_(b), count_(count), bytes_(bytes) {}

  Place next() {
    if (places_.size() < count_) places_.push_back(builder_.scratch(bytes_));
    return places_[turn_++ % count_];
  }

 private:
  Builder& builder_;
  size_t count_;
  uint64_t bytes_;
  std::vector<Place> places_;
  size_t turn_ = 0;
};

}  // namespace colltool::p2p
