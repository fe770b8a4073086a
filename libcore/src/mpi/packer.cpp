#include "mpi/packer.hpp"

#include "base/error.hpp"
#include "base/notice.hpp"

namespace colltool::mpi {

Packer::Packer(const colltool_operands& operands, PackedSide& send, PackedSide& recv)
    : colltool_packer{sizeof(colltool_packer)}, operands_(operands), send_(send), recv_(recv) {
  pack = [](const colltool_packer* self, int32_t from_recv, int64_t offset, void* to, size_t bytes) {
    from(self).convert(true, from_recv != 0, offset, to, bytes);
  };
  unpack = [](const colltool_packer* self, int64_t offset, const void* source, size_t bytes) {
    from(self).convert(false, true, offset, source, bytes);
  };
  copy = [](const colltool_packer* self, int64_t recv_offset, int64_t send_offset, size_t bytes) {
    from(self).copy_across(recv_offset, send_offset, bytes);
  };
}

Packer& Packer::from(const colltool_packer* packer) {
  return *static_cast<Packer*>(const_cast<colltool_packer*>(packer));
}

std::optional<strided::Memory> Packer::memory_at(bool is_recv, int64_t offset, size_t bytes) const {
  if (const auto* buffer = static_cast<const std::byte*>(is_recv ? operands_.recv : operands_.send))
    return strided::packed(buffer + offset, bytes);
  return (is_recv ? recv_ : send_).memory_at(offset);
}

void Packer::convert(bool packs, bool is_recv, int64_t offset, const void* packed, size_t bytes) try {
  if (bytes == 0) return;
  if (const std::optional<strided::Memory> laid_out = memory_at(is_recv, offset, bytes)) {
    const strided::Memory side_by_side = strided::packed(packed, bytes);
    return strided::copy(packs ? side_by_side : *laid_out, packs ? *laid_out : side_by_side, bytes);
  }
  (is_recv ? recv_ : send_)
      .convert_by_host(packs, offset, static_cast<std::byte*>(const_cast<void*>(packed)), bytes);
} catch (
    const std::exception& error) {  // An algorithm cannot pass an error on, and must not deliver garbage.
  notice(std::string("a collective failed: ") + error.what());
  host.Abort(MPI_COMM_WORLD, 1);
}

void Packer::copy_across(int64_t recv_offset, int64_t send_offset, size_t bytes) {
  if (bytes == 0) return;
  const auto to = memory_at(true, recv_offset, bytes), source = memory_at(false, send_offset, bytes);
  if (to && source) return strided::copy(*to, *source, bytes);
  std::array<std::byte, 16 << 10> between;
  for (size_t done = 0; done < bytes; done += between.size()) {
    const size_t part = std::min(between.size(), bytes - done);
    convert(true, false, send_offset + static_cast<int64_t>(done), between.data(), part);
    convert(false, true, recv_offset + static_cast<int64_t>(done), between.data(), part);
  }
}

}  // namespace colltool::mpi
