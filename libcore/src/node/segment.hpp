#pragma once

#include <cstddef>
#include <cstdint>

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

// A sparse mapping that only this user can open. Reserve bytes before touching them, or a full file
// system shows as SIGBUS. The constructors throw Error.
class Segment {
 public:
  Segment(Backing backing, uint64_t bytes);
  explicit Segment(const Locator& locator);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment();

  const Locator& locator() const { return locator_; }
  std::byte* data() const { return data_; }

  bool reserve(uint64_t offset, uint64_t bytes) const;
  // Asks that these pages lie in the calling thread's NUMA node, whoever reserves them.
  void prefer_this_numa_node(uint64_t offset, uint64_t bytes) const;
  // For the creator, once all have opened it.
  void remove_name();

 private:
  void map();

  Locator locator_;
  Descriptor file_;
  std::byte* data_ = nullptr;
  bool has_name_ = false;
};

uint64_t random_word();

}  // namespace colltool::node
