#include "node/segment.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <random>

#include "base/error.hpp"

namespace colltool::node {
namespace {

[[noreturn]] void fail_with_errno(const char* call) {
  throw Error(fmt::format("{}: {}", call, std::strerror(errno)));
}

std::string posix_name(const Locator& locator) { return fmt::format("/colltool-{:016x}", locator.nonce); }

}  // namespace

uint64_t random_word() {
  if (uint64_t word = 0; getrandom(&word, sizeof word, GRND_NONBLOCK) == sizeof word) return word;
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

Segment::Segment(Backing backing, uint64_t bytes) : locator_{backing, getpid(), -1, 0, random_word(), bytes} {
  // Beyond this limit ftruncate would not fail but kill the process.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes) {
    throw Error("the limit on file size (ulimit -f) is too low for it");
  }
  const bool named = backing == Backing::posix;
  file_ = Descriptor(named ? shm_open(posix_name(locator_).c_str(), O_RDWR | O_CREAT | O_EXCL, 0600)
                           : memfd_create("colltool", MFD_CLOEXEC));
  if (!file_) fail_with_errno(named ? "shm_open" : "memfd_create");
  has_name_ = named;
  try {
    struct stat status {};
    if (fchmod(file_.get(), 0600) != 0 || fstat(file_.get(), &status) != 0) fail_with_errno("fchmod");
    if (ftruncate(file_.get(), static_cast<off_t>(bytes)) != 0) fail_with_errno("ftruncate");
    locator_.descriptor = file_.get();
    locator_.inode = status.st_ino;
  } catch (const Error&) {
    remove_name();
    throw;
  }
}

Segment::Segment(const Locator& locator) : locator_(locator) {
  struct stat status {};
  if (locator.backing == Backing::posix) {
    file_ = Descriptor(shm_open(posix_name(locator).c_str(), O_RDWR, 0));
  } else {
    // In another pid namespace the path names a stranger's file, which must not even be opened.
    const std::string path = fmt::format("/proc/{}/fd/{}", locator.process, locator.descriptor);
    if (stat(path.c_str(), &status) != 0) fail_with_errno("opening a peer's memory through /proc");
    if (status.st_ino != locator.inode || static_cast<uint64_t>(status.st_size) != locator.bytes) {
      throw Error("the ranks are in different pid namespaces");
    }
    file_ = Descriptor(open(path.c_str(), O_RDWR | O_CLOEXEC));
  }
  if (!file_) fail_with_errno("opening a peer's memory");
}

Segment::~Segment() {
  remove_name();
  for (std::span<std::byte> mapping : mappings_) munmap(mapping.data(), mapping.size());
}

std::byte* Segment::map(uint64_t offset, uint64_t bytes) {
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file_.get(),
                       static_cast<off_t>(offset));
  if (address == MAP_FAILED) return nullptr;
  madvise(address, bytes, MADV_DONTDUMP);  // A core dump would fill in every hole.
  return mappings_.emplace_back(static_cast<std::byte*>(address), bytes).data();
}

bool Segment::can_run_out() const {
  constexpr int strict_accounting = 2;
  int overcommit = 0;
  std::ifstream("/proc/sys/vm/overcommit_memory") >> overcommit;
  return locator_.backing == Backing::posix || overcommit == strict_accounting;
}

bool Segment::reserve(uint64_t offset, uint64_t bytes) const {
  while (fallocate(file_.get(), 0, static_cast<off_t>(offset), static_cast<off_t>(bytes)) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

void Segment::remove_name() {
  if (has_name_) shm_unlink(posix_name(locator_).c_str());
  has_name_ = false;
}

}  // namespace colltool::node
