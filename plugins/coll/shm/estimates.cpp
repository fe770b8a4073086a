#include "estimates.hpp"

#include <algorithm>

#include "groups.hpp"
#include "ring.hpp"

namespace shm {
namespace {

struct Weights {
  colltool_collective collective;
  Method method;
  std::array<uint32_t, std::tuple_size_v<Terms>> of_terms;  // in 65,536ths of a nanosecond
};

constexpr Weights fitted[] = {
#include "weights.inc"
};

// Those that cost alike share their weights.
colltool_collective model_for(colltool_collective collective) {
  switch (collective) {
    case COLLTOOL_EXSCAN: return COLLTOOL_SCAN;
    case COLLTOOL_ALLGATHERV: return COLLTOOL_ALLGATHER;
    case COLLTOOL_REDUCE_SCATTER: return COLLTOOL_REDUCE_SCATTER_BLOCK;
    default: return collective;
  }
}

uint64_t weigh(colltool_collective collective, Method method, const Terms& terms) {
  const auto* weights =
      std::ranges::find(fitted, std::pair(model_for(collective), method),
                        [](const Weights& each) { return std::pair(each.collective, each.method); });
  if (weights == std::end(fitted)) return 0;
  __uint128_t sum = 0;
  for (size_t at = 0; at < terms.size(); ++at)
    sum += static_cast<__uint128_t>(terms[at]) * weights->of_terms[at];
  return static_cast<uint64_t>(sum >> 16) + 1;
}

// Where ranks take turns on their processors, the work of all adds up, and each stage costs a round of turns.
// The choices follow timings of 32 ranks on two cores, up to 64K. The scans and exact bounds are guesses.
Method for_shared_processors(colltool_collective collective, uint64_t ranks, uint64_t bytes) {
  const bool are_many = ranks > usual_radix;
  switch (model_for(collective)) {
    case COLLTOOL_BARRIER: return are_many ? Method::tree : Method::flat;
    case COLLTOOL_REDUCE: return bytes < 128 << 10 ? Method::flat : Method::levels;
    case COLLTOOL_ALLREDUCE:
      return ranks * bytes <= 8 << 10 ? Method::flat : bytes <= eager_bytes ? Method::tree : Method::levels;
    case COLLTOOL_ALLTOALL:
      return !are_many || bytes > 256       ? Method::flat
             : ranks * bytes <= eager_bytes ? Method::tree
                                            : Method::levels;
    case COLLTOOL_REDUCE_SCATTER_BLOCK:
      return !are_many || bytes > 4 << 10   ? Method::flat
             : ranks * bytes <= eager_bytes ? Method::tree
                                            : Method::levels;
    case COLLTOOL_SCAN: return bytes <= eager_bytes ? Method::flat : Method::chain;
    default: return Method::flat;
  }
}

uint64_t stages_to_join(uint64_t members) {
  uint64_t stages = 0;
  for (; members > 1; members = (members + usual_radix - 1) / usual_radix) ++stages;
  return stages;
}

}  // namespace

Terms terms_of(const colltool_node_shape& shape, uint64_t bytes) {
  const uint64_t ranks = shape.ranks, caches = shape.caches, packages = shape.packages;
  // What a hop costs beyond one within a cache, in tens of nanoseconds: the farthest, and summed over all
  // peers.
  constexpr uint64_t to_cache = 6, to_package = 13;
  const uint64_t far = packages > 1 ? to_package : caches > 1 ? to_cache : 0;
  const uint64_t all_far =
      to_cache * (ranks / packages - ranks / caches) + to_package * (ranks - ranks / packages);
  const uint64_t stages = stages_to_join((ranks + caches - 1) / caches) +
                          stages_to_join((caches + packages - 1) / packages) + stages_to_join(packages);
  const uint64_t lines = (bytes + 63) / 64;
  const uint64_t all_lines = (bytes * ranks + 63) / 64;
  // The first chunk must go through all stages before they overlap.
  const uint64_t first = std::min(lines, bulk_bytes / 64), all_first = std::min(all_lines, bulk_bytes / 64);
  const uint64_t level_chunk = std::clamp<uint64_t>(lines / usual_radix, 4, bulk_bytes / 64);
  const uint64_t beyond_flag = bytes > line_payload_bytes ? 1 : 0;
  const uint64_t fan = std::min<uint64_t>(ranks, usual_radix);
  // clang-format off
  return {1, stages, far, fan, ranks, all_far, beyond_flag, beyond_flag * ranks,
          lines, lines * far, lines * stages, lines * fan,
          all_lines, all_lines * far, all_lines * all_far / ranks, all_lines * all_far,
          first, first * far, first * stages, first * ranks,
          level_chunk * fan, level_chunk * far, all_first * stages, all_first * far};
  // clang-format on
}

uint64_t estimate_of(colltool_collective collective, Method method, const colltool_node_shape& shape,
                     uint64_t bytes) {
  if (shape.ranks <= 2) return 0;
  if (shape.oversubscribed != 0)
    return method == for_shared_processors(collective, shape.ranks, bytes) ? 1
           : method == Method::flat                                        ? 2
                                                                           : 3;
  const Terms terms = terms_of(shape, bytes);
  const uint64_t own = weigh(collective, method, terms);
  // Its weights are those of a single copy. Where that may well win, a measurement is better than any count.
  return method == Method::measured && bytes >= least_measured_bytes
             ? std::min(own, weigh(collective, Method::flat, terms))
             : own;
}

}  // namespace shm
