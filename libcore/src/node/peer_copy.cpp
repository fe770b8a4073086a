#include "node/peer_copy.hpp"

#include <sys/uio.h>

#include <cerrno>

namespace colltool::node {
namespace {

int transfer_all(decltype(&process_vm_readv) transfer, int process, const void* local, uint64_t remote,
                 size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const iovec here{const_cast<char*>(static_cast<const char*>(local)) + done, bytes - done};
    const iovec there{reinterpret_cast<void*>(remote + done), bytes - done};
    const ssize_t moved = transfer(process, &here, 1, &there, 1, 0);
    if (moved <= 0) return moved < 0 ? errno : EFAULT;
    done += moved;
  }
  return 0;
}

}  // namespace

int read_process(int process, void* to, uint64_t address, size_t bytes) {
  return transfer_all(process_vm_readv, process, to, address, bytes);
}

int write_process(int process, uint64_t address, const void* from, size_t bytes) {
  return transfer_all(process_vm_writev, process, from, address, bytes);
}

}  // namespace colltool::node
