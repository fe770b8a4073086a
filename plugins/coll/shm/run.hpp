#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

#include "copier.hpp"
#include "ring.hpp"

namespace shm {

// How much one advance may do before the engine gets a turn, to wake peers and serve other runs.
inline constexpr int chunks_per_advance = 4;

// What every pattern of communication works with: the team's ring, and the call in progress.
struct Run {
  explicit Run(const colltool_team& host)
      : team(host), rank(host.rank), ranks(host.ranks), ring(host), copier(host) {}

  const colltool_call& call() const { return operands->call; }
  const std::byte* send() const { return static_cast<const std::byte*>(operands->send); }
  std::byte* recv() const { return static_cast<std::byte*>(operands->recv); }
  // A reduction's own operand.
  const std::byte* input() const { return call().in_place != 0 ? recv() : send(); }

  // These take offsets, and work for buffers with gaps too.
  void into_slot(std::byte* to, bool from_recv, int64_t offset, size_t bytes);
  void into_result(int64_t offset, const std::byte* from, size_t bytes) const;
  void copy_own(int64_t recv_offset, int64_t send_offset, size_t bytes) const;
  // For one chunk of a reduction: this rank's operand, and room for the result, which is then delivered.
  const std::byte* input_at(int64_t offset, size_t bytes);
  std::byte* result_at(int64_t offset) { return recv() != nullptr ? recv() + offset : stage(1); }
  void deliver(int64_t offset, size_t bytes) {
    if (recv() == nullptr) into_result(offset, stage(1), bytes);
  }

  void reduce(std::byte* to, const std::byte* left, const std::byte* right, size_t bytes) const {
    operands->reducer->apply(operands->reducer, to, left, right, bytes);
  }

  // Into chunks of whole elements, of at most about so many bytes.
  void cut_into(uint64_t wanted) {
    const uint64_t element = call().element_bytes;
    chunk_bytes =
        std::max(element, std::has_single_bit(element) ? wanted & -element : wanted - wanted % element);
  }
  // Without dividing for the commonest case.
  uint64_t chunks_in(uint64_t bytes) const {
    return bytes <= chunk_bytes ? (bytes != 0 ? 1 : 0) : (bytes - 1) / chunk_bytes + 1;
  }
  size_t bytes_of_chunk(uint64_t chunk, uint64_t total) const {
    return std::min(chunk_bytes, total - chunk * chunk_bytes);
  }

  // Equal labels mean equal messages that are cut alike.
  static constexpr int label_size_bits = 48;
  uint64_t label_of(uint64_t total) const {
    return total <= chunk_bytes ? total : total | chunk_bytes << label_size_bits;
  }
  static uint64_t bytes_in(uint64_t label) { return label % (uint64_t{1} << label_size_bits); }

  // Where the partial results for `to` go while this rank's own operand, which may lie there, is yet to come.
  std::byte* partial_result(std::byte* to) { return call().in_place != 0 && rank >= 2 ? spare.data() : to; }

  const colltool_team& team;
  int rank;
  int ranks;
  const colltool_operands* operands = nullptr;
  uint64_t chunk_bytes = eager_bytes;
  Ring ring;
  Copier copier;
  std::vector<std::byte> spare;
  std::unique_ptr<std::byte[]> stages;  // three chunks of packed bytes: an operand, a result, one for a slot
  int64_t staged_input = -1;            // its offset, so that a poll does not pack it again

 private:
  std::byte* stage(size_t index) { return stages.get() + index * bulk_bytes; }
};

inline void Run::into_slot(std::byte* to, bool from_recv, int64_t offset, size_t bytes) {
  if (const std::byte* buffer = from_recv ? recv() : send())
    return copier.into_slot(to, buffer + offset, bytes);
  // Only a copy of packed bytes can stream.
  std::byte* packed = copier.may_stream(bytes) ? stage(2) : to;
  call().packer->pack(call().packer, from_recv ? 1 : 0, offset, packed, bytes);
  packed != to ? copier.into_slot(to, packed, bytes) : copier.count_ordinary(bytes);
}

inline void Run::into_result(int64_t offset, const std::byte* from, size_t bytes) const {
  if (recv() != nullptr) return copier.into_result(recv() + offset, from, bytes);
  call().packer->unpack(call().packer, offset, from, bytes);
}

inline void Run::copy_own(int64_t recv_offset, int64_t send_offset, size_t bytes) const {
  if (call().packer == nullptr) return copier.into_result(recv() + recv_offset, send() + send_offset, bytes);
  call().packer->copy(call().packer, recv_offset, send_offset, bytes);
}

inline const std::byte* Run::input_at(int64_t offset, size_t bytes) {
  if (input() != nullptr) return input() + offset;
  if (std::exchange(staged_input, offset) != offset)
    call().packer->pack(call().packer, call().in_place, offset, stage(0), bytes);
  return stage(0);
}

// Combines one piece of several ranks' operands in rank order, as they arrive. Arrival never changes
// the order, so every rank that does this gets the same bits.
class OrderedReduction {
 public:
  void restart() { next_rank_ = 0; }

  // Takes the ranks below `end_rank`, whose slots hold `slot_bytes`, from `offset` on. This rank's own
  // piece is at `own`.
  colltool_progress advance(Run& run, int end_rank, Position position, uint64_t label, size_t slot_bytes,
                            size_t offset, size_t bytes, const std::byte* own, std::byte* to) {
    for (int rank = next_rank_; rank < end_rank; ++rank) {
      const std::byte* operand = own;
      if (rank != run.rank) {
        const Ring::Arrival arrival = run.ring.try_receive(rank, position, slot_bytes, label);
        if (arrival.progress != COLLTOOL_DONE) {
          next_rank_ = rank;
          return arrival.progress;
        }
        operand = arrival.payload + offset;
      }
      if (rank != 0) {
        std::byte* result = rank < run.rank && run.rank < end_rank ? run.partial_result(to) : to;
        run.reduce(result, so_far_, operand, bytes);
        operand = result;
      }
      so_far_ = operand;
    }
    if (end_rank == 1 && so_far_ != to) copy_bytes(to, so_far_, bytes);
    next_rank_ = 0;
    return COLLTOOL_DONE;
  }

 private:
  int next_rank_ = 0;
  const std::byte* so_far_ = nullptr;
};

}  // namespace shm
