#include "selection/fitness.hpp"

#include <bit>

#include "selection/names.hpp"

namespace colltool::selection {

using registry::Algorithm;

rules::Range stageable_bytes(Collective collective, int ranks) {
  constexpr uint64_t most_buffer_bytes = 16 << 10;
  const CollectiveTraits& traits = traits_of(collective);
  if (collective != COLLTOOL_BARRIER && !has_message_size(collective)) return {1, 0};
  return {0, most_buffer_bytes / (has_blocks(traits.send) || has_blocks(traits.recv) ? ranks : 1)};
}

std::string unmet_need(const Algorithm& algorithm, const TeamFacts& team, uint64_t bytes) {
  const auto needs = [&](uint32_t bit) { return (algorithm.needs & bit) != 0; };
  if (needs(COLLTOOL_USES_SUBGROUPS) && team.level != rules::Level::global_communicator) {
    return "a whole communicator, not a level";
  }
  if (needs(COLLTOOL_NEEDS_ONE_NODE) && team.nodes > 1) return "all ranks on one node";
  if (algorithm.direct != nullptr && !team.shared_memory) return "shared memory, which is not available";
  if (needs(COLLTOOL_NEEDS_SINGLE_COPY) && !team.single_copy) return "single copy, which is not available";
  if (needs(COLLTOOL_NEEDS_POWER_OF_TWO) && !std::has_single_bit(static_cast<unsigned>(team.ranks))) {
    return "a power of two ranks";
  }
  if (const rules::Range ranks = ranks_of(algorithm.limits); !ranks.contains(team.ranks)) {
    return format_range(ranks, false) + " ranks";
  }
  if (team.gpu_buffers && !stageable_bytes(algorithm.collective, team.ranks).contains(bytes))
    return "the promise host_buffers=1, since a long buffer may be on a GPU";
  const rules::Range sizes = bytes_of(algorithm.limits);
  return sizes.contains(bytes) ? "" : "messages of " + format_range(sizes, true) + " bytes";
}

uint64_t estimate(const Algorithm& algorithm, const TeamFacts& team, uint64_t bytes) {
  const colltool_node_shape shape{sizeof shape, team.ranks, team.caches, team.packages, team.oversubscribed};
  if (algorithm.estimate == nullptr || team.nodes > 1) return 0;
  return algorithm.estimate(&shape, std::clamp<uint64_t>(bytes, 1, largest_estimated_bytes));
}

std::vector<const Algorithm*> by_preference(std::vector<const Algorithm*> algorithms, const TeamFacts& team,
                                            uint64_t bytes) {
  std::ranges::stable_partition(algorithms, [&](const Algorithm* each) {
    return bytes_of(each->suits).contains(bytes) && ranks_of(each->suits).contains(team.ranks);
  });
  const auto cost = [&](const Algorithm* each) {
    const uint64_t nanoseconds = estimate(*each, team, bytes);
    return nanoseconds != 0 && unmet_need(*each, team, bytes).empty() ? nanoseconds : UINT64_MAX;
  };
  const auto best = std::ranges::min_element(algorithms, {}, cost);
  std::rotate(algorithms.begin(), best, best + 1);
  return algorithms;
}

}  // namespace colltool::selection
