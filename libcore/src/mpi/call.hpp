#pragma once

#include <list>
#include <vector>

#include "base/buffer.hpp"
#include "mpi/arguments.hpp"
#include "mpi/operations.hpp"

namespace colltool::mpi {

// One of a call's two buffers as packed bytes: the user's own memory if it is dense, or else a copy.
class PackedSide {
 public:
  enum class Form { single, block_for_each_rank, counted_blocks, placed_blocks };

  // False if MPI would reject the arguments.
  bool describe(const Side& side, Form form, int ranks, bool needs_copy);
  void clear() { pieces_.clear(), blocks_.clear(), holds_.clear(), copy_.trim(), is_copied_ = false; }

  uint64_t block_bytes(int rank) const {
    return blocks_.empty() ? uniform_block_bytes_ : blocks_[rank].bytes;
  }
  const colltool_block* blocks() const { return blocks_.empty() ? nullptr : blocks_.data(); }
  uint64_t total_bytes() const { return total_bytes_; }
  const TypeInfo& type() const { return pieces_[0].type; }
  bool is_copied() const { return is_copied_; }

  // The address that algorithms use.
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

  bool add_piece(const Side& side, int64_t offset, int64_t count, const TypeInfo& type);

  void* buffer_ = nullptr;
  std::vector<Piece> pieces_;
  std::vector<colltool_block> blocks_;
  uint64_t uniform_count_ = 0;
  uint64_t uniform_block_bytes_ = 0;
  uint64_t total_bytes_ = 0;
  bool is_copied_ = false;
  Buffer copy_;
  std::list<TypeHold> holds_;
};

// Any collective call, translated to packed bytes. It can be reused, and keeps its memory.
class Call {
 public:
  // Fills in `operands` but for the addresses, and touches no data. Returns null, or why the call is the
  // host MPI's. Throws MpiError for sizes that only this rank knows not to match.
  const char* describe(const Arguments& arguments, const colltool_shape& shape, colltool_operands& operands);

  bool has_user_operation() const { return has_user_operation_; }
  bool can_outlive_operation() const { return !has_user_operation_ || reducer_.outlives_operation(); }
  uint64_t local_bytes() const {
    return std::max(sends_ ? send_.total_bytes() : 0, receives_ ? recv_.total_bytes() : 0);
  }

  // Before each run, and after it.
  void pack(colltool_operands& operands);
  void unpack() const;

  // For a call that goes on after its caller has returned, and may have freed the datatypes.
  void hold_types();
  void clear();

 private:
  bool describe_sides(const Arguments& arguments, const colltool_shape& shape, Roles roles);
  const char* describe_operation(const Arguments& arguments, colltool_operands& operands);

  PackedSide send_, recv_;
  UserReducer reducer_;
  colltool_call call_{};
  int rank_ = 0;
  bool sends_ = false;
  bool receives_ = false;
  bool has_user_operation_ = false;
};

}  // namespace colltool::mpi
