#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace colltool::baseline {

// A collective on doubles over SMPI's world, with root 0 and equal blocks. One object serves all ranks.
class Call {
 public:
  // `bytes` is the vector, or one rank's block. Throws Error for a size that MPI cannot express.
  Call(std::string collective, uint64_t bytes, int ranks);

  // Enough for either buffer, and never 0.
  uint64_t buffer_bytes() const;
  // No correct algorithm sends fewer bytes in all.
  uint64_t least_traffic() const;
  // Throws Error if the collective is unknown or fails.
  void make(const void* send, void* recv) const;

 private:
  bool has_blocks() const;
  int dispatch(const void* send, void* recv) const;

  std::string collective_;
  std::vector<int> counts_, offsets_;
};

}  // namespace colltool::baseline
