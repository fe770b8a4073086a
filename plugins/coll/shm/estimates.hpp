// What each algorithm costs on a team, by which the component chooses: a weighted sum of terms, with weights
// that are fitted to the counts of node_traffic. All is in integers, so that ranks agree in any rounding
// mode.
#pragma once

#include <colltool/plugin/collective.h>

#include <array>

namespace shm {

// `flat` is `eager`, `dissemination`, and `pipeline` where that is no chain.
enum class Method { flat, measured, sliced, chain, tree, levels };

// Below this, pinning pages costs two ranks more than a second copy.
inline constexpr uint64_t least_measured_bytes = 32 << 10;

using Terms = std::array<uint64_t, 24>;
Terms terms_of(const colltool_node_shape& shape, uint64_t bytes);

// In nanoseconds. For two ranks it is 0: their choices come from timings. Where ranks share processors, it
// only ranks the methods.
uint64_t estimate_of(colltool_collective collective, Method method, const colltool_node_shape& shape,
                     uint64_t bytes);

template <colltool_collective C, Method M>
uint64_t estimate(const colltool_node_shape* shape, uint64_t bytes) {
  return estimate_of(C, M, *shape, bytes);
}

}  // namespace shm
