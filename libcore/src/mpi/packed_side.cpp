#include "mpi/packed_side.hpp"

#include <algorithm>

#include "mpi/runtime.hpp"
#include "node/gpus.hpp"

namespace colltool::mpi {
namespace {

bool lies_packed(const TypeInfo& type, int64_t count) {
  return type.is_dense || count == 0 ||
         (type.is_one_run && (count == 1 || type.extent == static_cast<int64_t>(type.size)));
}

// A null buffer is MPI_BOTTOM, which makes sense only with addresses in the type or the displacement.
bool is_acceptable(const Side& side, int64_t offset, int64_t count, const TypeInfo& type) {
  const bool is_missing =
      side.buffer == MPI_IN_PLACE || (side.buffer == nullptr && offset + type.true_lower_bound == 0);
  return count >= 0 && (count == 0 || type.size == 0 || !is_missing);
}

// The commonest case, in a loop that stays short on many ranks. False if a count is negative.
bool place_dense_blocks(const Side& side, uint64_t element_bytes, std::span<colltool_block> blocks) {
  int64_t signs = 0;
  for (int peer = 0; peer < std::ssize(blocks); ++peer) {
    const int64_t count = side.counts[peer];
    signs |= count;
    blocks[peer] = {static_cast<int64_t>(side.displacements[peer] * element_bytes), count * element_bytes};
  }
  return signs >= 0;
}

void* moved_by(void* buffer, int64_t bytes) {
  return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(buffer) + bytes);
}

}  // namespace

void PackedSide::clear() {
  if (pieces_.empty()) return;
  pieces_.clear();
  holds_.clear();
  copy_.trim();
  total_bytes_ = block_count_ = 0;
  needs_host_ = false;
}

void PackedSide::add_piece(const Side& side, int64_t offset, uint64_t count, const TypeInfo& type) {
  pieces_.push_back({reinterpret_cast<uintptr_t>(side.buffer) + offset, count, type, total_bytes_});
  total_bytes_ += count * type.size;
  if (type.map || count == 0) return;
  // Each chunk would pack the whole elements at its two ends again.
  constexpr uint64_t largest_cut_element_bytes = 8 << 10;
  needs_host_ = true;
  needs_whole_copy_ |= type.size > largest_cut_element_bytes;
}

SideView PackedSide::describe(const Side& side, Division division, int rank, int ranks, Hazard hazard) {
  clear();
  // A derived type may reach far from the buffer's address.
  const bool is_staged =
      runtime.stages_buffers &&
      (side.types != nullptr || predefined.find(side.type) == nullptr || !node::is_host_memory(side.buffer));
  access_ = is_staged ? Access::through_host : Access::direct;
  hazard_ = hazard;
  needs_whole_copy_ = is_staged || hazard == Hazard::overlap;
  const bool is_cut_up = is_staged || hazard != Hazard::none;
  if (has_uneven_blocks(division)) return describe_blocks(side, division, rank, ranks, is_cut_up);
  const TypeInfo* type = inspect_type(side.type);
  if (type == nullptr || !is_acceptable(side, 0, side.count, *type)) return {};
  const int64_t count = division == Division::whole ? side.count : side.count * ranks;
  const uint64_t own_bytes = side.count * type->size;
  if (own_bytes == 0) return {nullptr, 0, type};
  if (!is_cut_up && lies_packed(*type, count))
    return {moved_by(side.buffer, type->true_lower_bound), own_bytes, type};
  block_count_ = side.count;
  add_piece(side, 0, count, *type);
  return {nullptr, own_bytes, type};
}

SideView PackedSide::describe_blocks(const Side& side, Division division, int rank, int ranks,
                                     bool is_cut_up) {
  const bool is_placed = division == Division::placed_blocks;
  if (side.counts.data == nullptr || (is_placed && side.displacements.data == nullptr)) return {};
  const TypeInfo* type = inspect_type(side.types != nullptr || ranks == 0 ? MPI_BYTE : side.type);
  blocks_.resize(ranks);
  const bool is_plain = is_placed && !is_cut_up && side.types == nullptr && type != nullptr &&
                        type->is_dense && side.buffer != nullptr && side.buffer != MPI_IN_PLACE;
  if (is_plain && !place_dense_blocks(side, type->size, blocks_)) return {};
  int64_t elements_before = 0;
  for (int peer = 0; !is_plain && peer < ranks; ++peer) {
    const int64_t count = side.counts[peer];
    // An empty block of an alltoallw often comes with a null type.
    if (side.types != nullptr && count != 0) type = inspect_type(side.types[peer]);
    if (type == nullptr) return {};
    const int64_t displacement = is_placed ? side.displacements[peer] : elements_before;
    const int64_t offset = side.types != nullptr ? displacement : displacement * type->extent;
    elements_before += count;
    if (!is_acceptable(side, offset, count, *type)) return {};
    if (is_cut_up) {
      blocks_[peer] = {static_cast<int64_t>(total_bytes_), count * type->size};
      add_piece(side, offset, count, *type);
    } else if (lies_packed(*type, is_placed ? count : elements_before)) {
      blocks_[peer] =
          is_placed ? colltool_block{offset + type->true_lower_bound, count * type->size}
                    : colltool_block{displacement * static_cast<int64_t>(type->size), count * type->size};
    } else {
      return describe_blocks(side, division, rank, ranks, /*is_cut_up=*/true);
    }
  }
  const uint64_t own_bytes = rank >= 0 ? blocks_[rank].bytes : 0;
  if (is_cut_up) return {nullptr, own_bytes, type};
  if (!is_placed) return {moved_by(side.buffer, type->true_lower_bound), own_bytes, type};
  if (side.buffer != nullptr) return {side.buffer, own_bytes, type};
  // From MPI_BOTTOM, offsets are addresses, and algorithms cannot add them to a null pointer.
  for (colltool_block& block : blocks_) block.offset -= reinterpret_cast<intptr_t>(this);
  return {this, own_bytes, type};
}

void* PackedSide::make_room() {
  copy_.fit(total_bytes_);
  return copy_.data();
}

void PackedSide::pack_all() const {
  for (const Piece& piece : pieces_)
    pack(reinterpret_cast<void*>(piece.address), piece.count, piece.type, copy_.data() + piece.packed_offset,
         access_);
}

void PackedSide::pack_block(int rank) const {
  const bool has_equal_blocks = block_count_ != 0;
  Piece piece = pieces_[has_equal_blocks ? 0 : rank];
  if (has_equal_blocks) {
    piece = {piece.address + rank * block_count_ * piece.type.extent, block_count_, piece.type,
             rank * block_count_ * piece.type.size};
  }
  pack(reinterpret_cast<void*>(piece.address), piece.count, piece.type, copy_.data() + piece.packed_offset,
       access_);
}

void PackedSide::unpack_all() const {
  for (const Piece& piece : pieces_)
    unpack(copy_.data() + piece.packed_offset, reinterpret_cast<void*>(piece.address), piece.count,
           piece.type, access_);
}

const PackedSide::Piece& PackedSide::piece_at(uint64_t offset) const {
  return *std::prev(std::ranges::upper_bound(pieces_, offset, {}, &Piece::packed_offset));
}

std::optional<strided::Memory> PackedSide::memory_at(uint64_t offset) const {
  const Piece& piece = piece_at(offset);
  if (!piece.type.map) return std::nullopt;
  return memory_of(reinterpret_cast<void*>(piece.address), piece.count, piece.type,
                   offset - piece.packed_offset);
}

void PackedSide::convert_by_host(bool packs, uint64_t offset, std::byte* packed, uint64_t bytes) {
  const Piece& piece = piece_at(offset);
  convert_range(packs, reinterpret_cast<void*>(piece.address), piece.type, offset - piece.packed_offset,
                packed, bytes, copy_);
}

void PackedSide::hold_types() {
  std::optional<MPI_Datatype> held;
  for (Piece& piece : pieces_) {
    if (piece.type.is_dense || piece.type.is_predefined || (piece.type.map && access_ == Access::direct))
      continue;
    if (held != piece.type.type) holds_.emplace_back(held.emplace(piece.type.type));
    piece.type.type = holds_.back().duplicate();
  }
}

}  // namespace colltool::mpi
