#include "reduce/exact_sum.hpp"

#include <algorithm>

namespace colltool::reduce {
namespace {

colltool_call moving(Collective collective, int root, uint64_t bytes) {
  return {sizeof(colltool_call), collective, root, 0, 1, 1, bytes};
}

bool has_result(const colltool_call& call, int rank) {
  return call.collective == COLLTOOL_REDUCE ? rank == call.root
                                            : call.collective != COLLTOOL_EXSCAN || rank != 0;
}

}  // namespace

void ExactSum::set_up(const ExactKernels& kernels, int rank, int ranks) {
  kernels_ = &kernels;
  rank_ = rank;
  ranks_ = ranks;
}

std::byte* ExactSum::make_room(uint64_t bytes) {
  room_bytes_ = bytes;
  room_.fit(bytes + 1);  // MPI wants an address even for no data.
  return room_.data();
}

uint64_t ExactSum::input_bytes() const {
  const colltool_call& call = sum_.call;
  if (call.send_blocks != nullptr)
    return call.send_blocks[ranks_ - 1].offset + call.send_blocks[ranks_ - 1].bytes;
  return call.bytes * (has_all_pairs(call.collective) ? ranks_ : 1);
}

const colltool_operands& ExactSum::describe(const colltool_operands& sum) {
  sum_ = sum;
  if (message_size(sum.call, ranks_) * ranks_ <= widened(input_bytes())) {
    describe_terms();
  } else {
    describe_accumulators();
  }
  return carrier_;
}

void ExactSum::describe_terms() {
  const colltool_call& call = sum_.call;
  const bool gets_terms = call.collective != COLLTOOL_REDUCE || rank_ == call.root;
  const Collective collective = call.collective == COLLTOOL_REDUCE                 ? COLLTOOL_GATHER
                                : call.collective == COLLTOOL_REDUCE_SCATTER       ? COLLTOOL_ALLTOALLV
                                : call.collective == COLLTOOL_REDUCE_SCATTER_BLOCK ? COLLTOOL_ALLTOALL
                                                                                   : COLLTOOL_ALLGATHER;
  carrier_ = {input(), gets_terms ? make_room(call.bytes * ranks_) : nullptr, nullptr,
              moving(collective, call.root, call.bytes)};
  if (collective != COLLTOOL_ALLTOALLV) return;
  blocks_.resize(ranks_);
  for (int rank = 0; rank < ranks_; ++rank)
    blocks_[rank] = {static_cast<int64_t>(rank * call.bytes), call.bytes};
  carrier_.call.bytes = 0;
  carrier_.call.send_blocks = call.send_blocks;
  carrier_.call.recv_blocks = blocks_.data();
}

void ExactSum::describe_accumulators() {
  const colltool_call& call = sum_.call;
  const bool scatters = has_all_pairs(call.collective);
  const bool is_in_place = !scatters && (call.collective != COLLTOOL_REDUCE || rank_ == call.root);
  const uint64_t sent = widened(input_bytes());
  std::byte* room = make_room(sent + (scatters ? widened(call.bytes) : 0));
  carrier_ = {is_in_place ? nullptr : room,
              scatters      ? room + sent
              : is_in_place ? room
                            : nullptr,
              &kernels_->add_accumulators,
              {sizeof call, call.collective, call.root, is_in_place ? 1 : 0, 1, kernels_->accumulator_bytes,
               widened(call.bytes)}};
  blocks_.clear();
  for (const colltool_block& block : sent_blocks(call, ranks_))
    blocks_.push_back({static_cast<int64_t>(widened(block.offset)), widened(block.bytes)});
  if (!blocks_.empty()) carrier_.call.send_blocks = blocks_.data();
}

void ExactSum::load() {
  if (carrier_.reducer != nullptr)
    kernels_->widen(room_.data(), input(), input_bytes() / kernels_->real_bytes);
}

void ExactSum::finish() {
  const colltool_call& call = sum_.call;
  if (!has_result(call, rank_)) return;
  auto* result = static_cast<std::byte*>(sum_.recv);
  const auto* carried = static_cast<const std::byte*>(carrier_.recv);
  if (carrier_.reducer != nullptr) return kernels_->round(result, carried, call.bytes / kernels_->real_bytes);
  const int vectors = call.collective == COLLTOOL_SCAN     ? rank_ + 1
                      : call.collective == COLLTOOL_EXSCAN ? rank_
                                                           : ranks_;
  kernels_->sum(result, carried, vectors, call.bytes);
}

void ExactSum::take_part(const colltool_operands& sum, uint64_t offset, uint64_t bytes) {
  sum_ = sum;
  if (sum.send != nullptr) sum_.send = static_cast<const std::byte*>(sum.send) + offset;
  if (sum.recv != nullptr) sum_.recv = static_cast<std::byte*>(sum.recv) + offset;
  sum_.call.bytes = bytes;
}

// The reduce-scatters go whole: their carriers bring no more than each rank has.
const colltool_operands& ExactSum::load_piece(const colltool_operands& sum, uint64_t offset) {
  const uint64_t real_bytes = kernels_->real_bytes;
  const uint64_t most_bytes =
      piece_bytes / std::min(ranks_ * real_bytes, kernels_->accumulator_bytes) * real_bytes;
  const uint64_t left = sum.call.bytes - offset;
  take_part(sum, offset, has_all_pairs(sum.call.collective) ? left : std::min(left, most_bytes));
  describe(sum_);
  load();
  return carrier_;
}

// Each rank's slice of the part of a long vector that starts at `offset`; 0 if slices would not pay.
uint64_t ExactSum::slice_bytes(const colltool_call& call, uint64_t offset) const {
  constexpr uint64_t line_bytes = 64, least_bytes = 8 << 10, least_slice = 256, cached_bytes = 512 << 10,
                     usual_slice = 4 << 10;
  const uint64_t left = call.bytes - offset;
  if ((call.collective != COLLTOOL_ALLREDUCE && call.collective != COLLTOOL_REDUCE) ||
      left < std::max(least_bytes, least_slice * ranks_))
    return 0;
  return std::min(left / ranks_, std::max(cached_bytes / ranks_, usual_slice)) / line_bytes * line_bytes;
}

const colltool_operands& ExactSum::deal_slices(const colltool_operands& sum, uint64_t offset) {
  const uint64_t slice = slice_bytes(sum.call, offset);
  take_part(sum, offset, slice * ranks_);
  return carrier_ = {input(), make_room(slice * (ranks_ + 1)), nullptr, moving(COLLTOOL_ALLTOALL, 0, slice)};
}

const colltool_operands& ExactSum::collect_slices() {
  const colltool_call& call = sum_.call;
  const uint64_t slice = carrier_.call.bytes;
  const bool is_in_place = has_result(call, rank_);
  std::byte* own =
      is_in_place ? static_cast<std::byte*>(sum_.recv) + rank_ * slice : room_.data() + call.bytes;
  kernels_->sum(own, room_.data(), ranks_, slice);
  carrier_ = {
      is_in_place ? nullptr : own, is_in_place ? sum_.recv : nullptr, nullptr,
      moving(call.collective == COLLTOOL_REDUCE ? COLLTOOL_GATHER : COLLTOOL_ALLGATHER, call.root, slice)};
  carrier_.call.in_place = is_in_place ? 1 : 0;
  return carrier_;
}

}  // namespace colltool::reduce
