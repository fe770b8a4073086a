#pragma once

#include <colltool/plugin/direct.h>

#include "mpi/packed_side.hpp"

namespace colltool::mpi {

// The service by which an algorithm reaches buffers that are in pieces.
class Packer : public colltool_packer {
 public:
  Packer(const colltool_operands& operands, PackedSide& send, PackedSide& recv);
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;

 private:
  static Packer& from(const colltool_packer* packer);
  std::optional<strided::Memory> memory_at(bool is_recv, int64_t offset, size_t bytes) const;
  void convert(bool packs, bool is_recv, int64_t offset, const void* packed, size_t bytes);
  void copy_across(int64_t recv_offset, int64_t send_offset, size_t bytes);

  const colltool_operands& operands_;
  PackedSide& send_;
  PackedSide& recv_;
};

}  // namespace colltool::mpi
