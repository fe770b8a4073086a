#include "mpi/call.hpp"

namespace colltool::mpi {

bool PackedSide::add_piece(const Side& side, int64_t offset, int64_t count, const TypeInfo& type) {
  const uint64_t bytes = count * type.size;
  // A null buffer is MPI_BOTTOM, which makes sense only with addresses in the type or the displacement.
  const bool is_missing =
      side.buffer == MPI_IN_PLACE || (side.buffer == nullptr && offset + type.true_lower_bound == 0);
  if (count < 0 || (bytes != 0 && is_missing)) return false;
  pieces_.push_back(
      {reinterpret_cast<uintptr_t>(side.buffer) + offset, static_cast<uint64_t>(count), type, total_bytes_});
  total_bytes_ += bytes;
  is_copied_ |= bytes != 0 && !type.is_dense;
  return true;
}

bool PackedSide::describe(const Side& side, Form form, int ranks, bool needs_copy) {
  clear();
  buffer_ = side.buffer;
  is_copied_ = needs_copy;
  total_bytes_ = 0;
  const TypeInfo* type = inspect_type(side.types == nullptr ? side.type : MPI_BYTE);
  if (type == nullptr) return false;
  if (form == Form::single || form == Form::block_for_each_rank) {
    uniform_count_ = side.count;
    uniform_block_bytes_ = side.count * type->size;
    return add_piece(side, 0, form == Form::single ? side.count : side.count * ranks, *type);
  }
  if (side.counts.data == nullptr || (form == Form::placed_blocks && side.displacements.data == nullptr))
    return false;
  int64_t elements_before = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    const int64_t count = side.counts[rank];
    // An empty block of an alltoallw often comes with a null type.
    if (side.types != nullptr) type = inspect_type(count != 0 ? side.types[rank] : MPI_BYTE);
    if (type == nullptr) return false;
    const int64_t displacement = form == Form::placed_blocks ? side.displacements[rank] : elements_before;
    const int64_t offset = side.types != nullptr ? displacement : displacement * type->extent;
    if (!add_piece(side, offset, count, *type)) return false;
    blocks_.push_back({offset, count * type->size});
    elements_before += count;
  }
  if (is_copied_ || form == Form::counted_blocks) {
    for (int rank = 0; rank < ranks; ++rank)
      blocks_[rank].offset = static_cast<int64_t>(pieces_[rank].packed_offset);
  }
  return true;
}

void* PackedSide::make_room() {
  if (!is_copied_) return buffer_;
  copy_.fit(total_bytes_);
  return copy_.data();
}

void PackedSide::pack_all() const {
  if (!is_copied_) return;
  for (const Piece& piece : pieces_)
    pack(reinterpret_cast<void*>(piece.address), piece.count, piece.type, copy_.data() + piece.packed_offset);
}

void PackedSide::pack_block(int rank) const {
  if (!is_copied_) return;
  Piece piece = pieces_[blocks_.empty() ? 0 : rank];
  if (blocks_.empty()) {
    piece = {piece.address + rank * uniform_count_ * piece.type.extent, uniform_count_, piece.type,
             rank * uniform_block_bytes_};
  }
  pack(reinterpret_cast<void*>(piece.address), piece.count, piece.type, copy_.data() + piece.packed_offset);
}

void PackedSide::unpack_all() const {
  if (!is_copied_) return;
  for (const Piece& piece : pieces_)
    unpack(copy_.data() + piece.packed_offset, reinterpret_cast<void*>(piece.address), piece.count,
           piece.type);
}

void PackedSide::hold_types() {
  std::optional<MPI_Datatype> held;
  for (Piece& piece : pieces_) {
    if (piece.type.is_dense || piece.type.is_predefined) continue;
    if (held != piece.type.type) holds_.emplace_back(held.emplace(piece.type.type));
    piece.type.type = holds_.back().duplicate();
  }
}

}  // namespace colltool::mpi
