#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/descriptor.hpp"

namespace colltool::node {

// A memfd never has a name that a killed job could leave behind, but peers reach it through /proc, which
// containers may refuse. A POSIX segment has a name until all have opened it.
enum class Backing : int32_t { memfd, posix };

// What another process needs to open a segment. Plain bytes, to be sent as they are.
struct Locator {
  Backing backing;
  int32_t process;  // 0: there is no segment
  int32_t descriptor;
  uint64_t inode;
  uint64_t nonce;
  uint64_t bytes;
};

// A sparse file in memory that only this user can open. The constructors throw Error.
class Segment {
 public:
  Segment(Backing backing, uint64_t bytes);
  explicit Segment(const Locator& locator);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment();

  const Locator& locator() const { return locator_; }

  // The mapping lasts as long as the segment. Null if no address space is left.
  std::byte* map(uint64_t offset, uint64_t bytes);
  // Whether touching a page that was not reserved may fail, which would show as SIGBUS.
  bool can_run_out() const;
  // Gives the range its pages, near the calling thread.
  bool reserve(uint64_t offset, uint64_t bytes) const;
  // For the creator, once all have opened it.
  void remove_name();

 private:
  Locator locator_;
  Descriptor file_;
  std::vector<std::span<std::byte>> mappings_;
  bool has_name_ = false;
};

uint64_t random_word();

}  // namespace colltool::node
