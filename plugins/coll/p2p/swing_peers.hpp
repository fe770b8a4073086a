// Who meets whom in Swing and in Bine trees.
#pragma once

#include <cstdint>

namespace colltool::p2p {

// In step 0, 1, 2, ... an even rank meets the one 1, -1, 3, -5, 11, ... places on, and an odd rank the one as
// many places back. The number of ranks must be even.
inline int swing_peer(int rank, int step, int ranks) {
  const int64_t power = int64_t{2} << step, distance = (1 + (step % 2 == 0 ? power : -power)) / 3;
  return static_cast<int>(((rank + (rank % 2 == 0 ? distance : -distance)) % ranks + ranks) % ranks);
}

// Three halves of a place on the unrolled ring, rounded down. Step s changes that by 2^s, so it flips bit s
// and leaves the lower ones: they do for Swing what the rank's own bits do for recursive halving.
inline uint64_t swing_label(int64_t place) { return static_cast<uint64_t>((3 * place) >> 1); }

}  // namespace colltool::p2p
