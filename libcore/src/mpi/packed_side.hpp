#pragma once

#include <list>
#include <vector>

#include "base/buffer.hpp"
#include "mpi/arguments.hpp"
#include "mpi/datatypes.hpp"

namespace colltool::mpi {

// A buffer as algorithms see it.
struct SideView {
  void* address = nullptr;         // null for a copy, until it is packed
  uint64_t own_bytes = 0;          // of this rank's block
  const TypeInfo* type = nullptr;  // null if MPI would reject the arguments
};

// One of a call's two buffers as packed bytes: the user's own memory if it has no gaps and is not on a GPU,
// or else a copy.
class PackedSide {
 public:
  SideView describe(const Side& side, Division division, int rank, int ranks, bool needs_copy);
  void clear();

  // For uneven blocks.
  const colltool_block* blocks() const { return blocks_.data(); }
  bool is_copied() const { return !pieces_.empty(); }

  // The rest is for a side that is copied.
  void* make_room();
  void pack_all() const;
  void pack_block(int rank) const;
  void unpack_all() const;
  void hold_types();

 private:
  struct Piece {
    uintptr_t address;
    uint64_t count;
    TypeInfo type;
    uint64_t packed_offset;
  };

  SideView describe_blocks(const Side& side, Division division, int rank, int ranks, bool needs_copy);
  void add_piece(const Side& side, int64_t offset, uint64_t count, const TypeInfo& type);

  std::vector<colltool_block> blocks_;
  std::vector<Piece> pieces_;  // one, or one for each uneven block
  uint64_t block_count_ = 0;   // elements in each of one piece's equal blocks
  uint64_t total_bytes_ = 0;
  Access access_ = Access::direct;
  Buffer copy_;
  std::list<TypeHold> holds_;
};

}  // namespace colltool::mpi
