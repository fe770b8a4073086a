// One collective call on made-up data, with the result that it must have.
#pragma once

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "base/collective.hpp"
#include "base/hash.hpp"
#include "plan/neighbors.hpp"

namespace colltool::testing {

// Three words, so that no chunk size is a multiple by accident.
inline constexpr uint64_t trial_element_bytes = 12;

template <bool Commutes>
inline constexpr colltool_reducer trial_reducer{
    [](const colltool_reducer*, void* to, const void* left, const void* right, size_t bytes) {
      auto* out = static_cast<uint32_t*>(to);
      const auto* a = static_cast<const uint32_t*>(left);
      const auto* b = static_cast<const uint32_t*>(right);
      for (size_t i = 0; i < bytes / sizeof *out; i += 3) {
        // Either sums, or the composition of two maps x -> s x + t, which stays invertible since s is odd.
        const uint32_t shift = Commutes ? a[i + 1] + b[i + 1] : (a[i] | 1) * b[i + 1] + a[i + 1];
        out[i] = Commutes ? a[i] + b[i] : (a[i] | 1) * (b[i] | 1);
        out[i + 1] = shift;
        out[i + 2] = a[i + 2] + b[i + 2];
      }
    }};

struct TrialShape {
  Collective collective;
  uint64_t elements;  // in a block; at most this many where blocks differ
  int root = 0;
  bool in_place = false;
  bool commutes = true;
  uint64_t seed = 0;
};

class Trial {
 public:
  Trial(const TrialShape& shape, int rank, int ranks) : shape_(shape), rank_(rank), ranks_(ranks) {
    const Collective c = shape.collective;
    const bool is_root = !has_root(c) || rank == shape.root;
    const bool may_be_in_place =
        !has_all_pairs() && !is_among_neighbors(c) && c != COLLTOOL_BCAST && c != COLLTOOL_BARRIER;
    operands.call = {sizeof operands.call,
                     c,
                     has_root(c) ? shape.root : 0,
                     shape.in_place && is_root && may_be_in_place,
                     shape.commutes || !is_reduction(c),
                     is_reduction(c) ? trial_element_bytes : 1};
    operands.reducer = shape.commutes ? &trial_reducer<true> : &trial_reducer<false>;
    if (c != COLLTOOL_ALLTOALLV && c != COLLTOOL_ALLTOALLW && !is_among_neighbors(c))
      operands.call.bytes = scatters() ? bytes(shape.root, rank) : bytes(rank, rank);
    is_among_neighbors(c) ? prepare_edges()
    : is_reduction(c)     ? prepare_reduction()
    : c == COLLTOOL_BCAST ? prepare_bcast()
                          : prepare_blocks();
    sent_ = send_;
    operands.send = send_.data();
    operands.recv = recv_.data();
  }

  colltool_operands operands{};

  // The gaps between blocks, and the send buffer, must be as they were.
  bool is_right() const { return same(recv_, expected_) && same(send_, sent_); }

 private:
  using Bytes = std::vector<unsigned char>;
  static constexpr unsigned char untouched = 0xee;

  static bool same(const Bytes& a, const Bytes& b) {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
  }

  bool is_among(std::initializer_list<Collective> list) const {
    return std::find(list.begin(), list.end(), shape_.collective) != list.end();
  }
  bool scatters() const { return is_among({COLLTOOL_SCATTER, COLLTOOL_SCATTERV}); }
  bool reduces_blocks() const { return is_among({COLLTOOL_REDUCE_SCATTER, COLLTOOL_REDUCE_SCATTER_BLOCK}); }
  bool has_all_pairs() const {
    return reduces_blocks() || is_among({COLLTOOL_ALLTOALL, COLLTOOL_ALLTOALLV, COLLTOOL_ALLTOALLW});
  }

  uint64_t key(int from, int to) const {
    return hash_combine(hash_combine(shape_.seed, from), has_all_pairs() || scatters() ? to : 0);
  }

  uint64_t bytes(int from, int to) const {
    if (shape_.collective == COLLTOOL_BARRIER) return 0;
    const uint64_t thirds = is_irregular(shape_.collective) ? key(reduces_blocks() ? 0 : from, to) % 4 : 3;
    return (shape_.elements * thirds + 2) / 3 * trial_element_bytes;
  }

  Bytes data(int from, int to) const {
    static const std::vector<uint32_t> noise = [] {
      std::vector<uint32_t> words(1 << 19);
      std::generate(words.begin(), words.end(), std::mt19937(1));
      return words;
    }();
    const auto* first =
        reinterpret_cast<const unsigned char*>(&noise[(key(from, to) >> 8) % (noise.size() / 2)]);
    return {first, first + bytes(from, to)};
  }

  // A sparse graph with loops and repeated edges. Its blocks are keyed like those of further ranks.
  void prepare_edges() {
    const auto edges = [&](int from, int to) {
      return std::max<int>(hash_combine(hash_combine(shape_.seed, to), from) % 5, 2) - 2;
    };
    const bool gathers = gathers_from_neighbors(shape_.collective);
    const auto block = [&](int from, int to, int edge) {
      return data(from + (gathers ? 0 : ranks_ * (2 * to + edge)), 0);
    };
    std::vector<int32_t> targets, sources;
    for (int distance = 0; distance < ranks_; ++distance) {
      const int target = (rank_ + distance) % ranks_, source = (rank_ + ranks_ - distance) % ranks_;
      for (int edge = 0; edge < edges(rank_, target); ++edge) {
        targets.push_back(target);
        if (gathers && !send_blocks_.empty()) {
          send_blocks_.push_back(send_blocks_.back());
        } else {
          append(send_, send_blocks_, block(rank_, target, edge), 4);
        }
      }
      for (int edge = 0; edge < edges(source, rank_); ++edge) {
        sources.push_back(source);
        append(expected_, recv_blocks_, block(source, rank_, edge), 4);
      }
    }
    recv_.assign(expected_.size(), untouched);
    neighbors_ = std::make_unique<plan::Neighbors>(targets, sources);
    operands.call.send_blocks = send_blocks_.data();
    operands.call.recv_blocks = recv_blocks_.data();
    operands.call.neighbors = neighbors_->get();
  }

  void prepare_bcast() {
    expected_ = data(shape_.root, 0);
    recv_ = rank_ == shape_.root ? expected_ : Bytes(expected_.size(), untouched);
  }

  void prepare_reduction() {
    for (int to = 0; to < (reduces_blocks() ? ranks_ : 1); ++to)
      append(send_, send_blocks_, data(rank_, to), 0);
    if (shape_.collective == COLLTOOL_REDUCE_SCATTER) operands.call.send_blocks = send_blocks_.data();
    recv_ = operands.call.in_place != 0 ? std::exchange(send_, {}) : Bytes(operands.call.bytes, untouched);
    const Collective c = shape_.collective;
    const int end = c == COLLTOOL_SCAN                             ? rank_ + 1
                    : c == COLLTOOL_EXSCAN                         ? rank_
                    : c == COLLTOOL_REDUCE && rank_ != shape_.root ? 0
                                                                   : ranks_;
    expected_ = end == 0 ? recv_ : data(0, rank_);
    for (int from = 1; from < end; ++from) {
      operands.reducer->apply(nullptr, expected_.data(), expected_.data(), data(from, rank_).data(),
                              expected_.size());
    }
  }

  void prepare_blocks() {
    const Collective c = shape_.collective;
    const bool is_root = rank_ == shape_.root;
    const bool gathers = c == COLLTOOL_GATHER || c == COLLTOOL_GATHERV;
    const bool sends_many = has_all_pairs() || (scatters() && is_root);
    const bool receives_many = !scatters() && (!gathers || is_root);
    const size_t gap = is_irregular(c) ? 4 : 0;
    for (int index = 0; index < ranks_; ++index) {
      const int peer = gap != 0 ? ranks_ - 1 - index : index;  // Uneven blocks also lie in reverse.
      if (sends_many) append(send_, send_blocks_, data(rank_, peer), gap);
      if (receives_many) append(expected_, recv_blocks_, data(peer, rank_), gap);
    }
    if (gap != 0) {
      std::reverse(send_blocks_.begin(), send_blocks_.end());
      std::reverse(recv_blocks_.begin(), recv_blocks_.end());
      operands.call.send_blocks = sends_many ? send_blocks_.data() : nullptr;
      operands.call.recv_blocks = receives_many ? recv_blocks_.data() : nullptr;
    }
    const bool in_place = operands.call.in_place != 0;
    if (scatters() && !in_place) expected_ = data(shape_.root, rank_);
    if (!scatters() && !sends_many && !in_place) send_ = data(rank_, 0);
    recv_.assign(expected_.size(), untouched);
    if (in_place && receives_many) {
      const colltool_block own = recv_blocks_[rank_];
      std::copy_n(expected_.begin() + own.offset, own.bytes, recv_.begin() + own.offset);
    }
  }

  static void append(Bytes& buffer, std::vector<colltool_block>& blocks, const Bytes& block, size_t gap) {
    buffer.insert(buffer.end(), gap, untouched);
    blocks.push_back({static_cast<int64_t>(buffer.size()), block.size()});
    buffer.insert(buffer.end(), block.begin(), block.end());
  }

  TrialShape shape_;
  std::unique_ptr<plan::Neighbors> neighbors_;
  int rank_;
  int ranks_;
  Bytes send_, sent_, recv_, expected_;
  std::vector<colltool_block> send_blocks_, recv_blocks_;
};

}  // namespace colltool::testing
