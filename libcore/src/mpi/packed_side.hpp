#pragma once

#include <list>
#include <optional>
#include <vector>

#include "base/buffer.hpp"
#include "mpi/arguments.hpp"
#include "mpi/packing.hpp"

namespace colltool::mpi {

// A buffer as algorithms see it.
struct SideView {
  void* address = nullptr;         // null unless the bytes lie packed there
  uint64_t own_bytes = 0;          // of this rank's block
  const TypeInfo* type = nullptr;  // null if MPI would reject the arguments
};

// Why a buffer may not be used as it is, even without gaps.
enum class Hazard : uint8_t {
  none,
  replaced_in_step,  // each block is overwritten by the one from the rank that it goes to
  overlap            // with the other buffer
};

// One of a call's two buffers as packed bytes. That is the user's own memory if it has no gaps and is not on
// a GPU. Otherwise it is in pieces, which an algorithm packs bit by bit, or else gets a whole copy of.
class PackedSide {
 public:
  // `rank` is -1 if no block is this rank's own.
  SideView describe(const Side& side, Division division, int rank, int ranks, Hazard hazard);
  void clear();

  // For uneven blocks.
  const colltool_block* blocks() const { return blocks_.data(); }
  void repeat_block(int count) {
    blocks_.resize(count, count != 0 ? colltool_block{blocks_[0]} : colltool_block{});
  }
  bool is_in_pieces() const { return !pieces_.empty(); }

  // The rest is for a side in pieces.
  bool needs_whole_copy(bool may_call_mpi) const {
    return needs_whole_copy_ || (needs_host_ && !may_call_mpi);
  }
  bool is_replaced_in_step() const { return hazard_ == Hazard::replaced_in_step; }
  void hold_types();

  void* make_room();
  void pack_all() const;
  void pack_block(int rank) const;
  void unpack_all() const;

  // For packed bytes within one block. The first gives nothing if only the host MPI can find them.
  std::optional<strided::Memory> memory_at(uint64_t offset) const;
  void convert_by_host(bool packs, uint64_t offset, std::byte* packed, uint64_t bytes);

 private:
  struct Piece {
    uintptr_t address;
    uint64_t count;
    TypeInfo type;
    uint64_t packed_offset;
  };

  SideView describe_blocks(const Side& side, Division division, int rank, int ranks, bool is_cut_up);
  const Piece& piece_at(uint64_t offset) const;
  void add_piece(const Side& side, int64_t offset, uint64_t count, const TypeInfo& type);

  std::vector<colltool_block> blocks_;
  std::vector<Piece> pieces_;  // one, or one for each uneven block
  uint64_t block_count_ = 0;   // elements in each of one piece's equal blocks
  uint64_t total_bytes_ = 0;
  Access access_ = Access::direct;
  Hazard hazard_ = Hazard::none;
  bool needs_whole_copy_ = false;
  bool needs_host_ = false;  // to pack a piece
  Buffer copy_;
  std::list<TypeHold> holds_;
};

}  // namespace colltool::mpi
