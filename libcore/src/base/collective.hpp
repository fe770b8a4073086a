#pragma once

#include <colltool/plugin/call.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace colltool {

using Collective = colltool_collective;
inline constexpr int collective_count = 17;

inline constexpr std::array<Collective, collective_count> all_collectives = [] {
  std::array<Collective, collective_count> list{};
  for (int id = 0; id < collective_count; ++id) list[id] = static_cast<Collective>(id);
  return list;
}();

// In lower case, as in "reduce_scatter_block".
std::string_view name_of(Collective collective);
std::optional<Collective> find_collective(std::string_view name);
std::vector<std::string> collective_names();

enum class Form { blocking, nonblocking, persistent };

// As in "bcast", "ibcast" or "bcast_init".
std::string call_name(Collective collective, Form form);

constexpr bool is_reduction(Collective c) {
  return c == COLLTOOL_ALLREDUCE || c == COLLTOOL_REDUCE || c == COLLTOOL_SCAN || c == COLLTOOL_EXSCAN ||
         c == COLLTOOL_REDUCE_SCATTER || c == COLLTOOL_REDUCE_SCATTER_BLOCK;
}

constexpr bool has_root(Collective c) {
  return c == COLLTOOL_BCAST || c == COLLTOOL_REDUCE || c == COLLTOOL_GATHER || c == COLLTOOL_GATHERV ||
         c == COLLTOOL_SCATTER || c == COLLTOOL_SCATTERV;
}

// Whether each rank's block has a size of its own.
constexpr bool is_irregular(Collective c) {
  return c == COLLTOOL_ALLGATHERV || c == COLLTOOL_ALLTOALLV || c == COLLTOOL_ALLTOALLW ||
         c == COLLTOOL_GATHERV || c == COLLTOOL_SCATTERV || c == COLLTOOL_REDUCE_SCATTER;
}

// Whether all ranks know a message size. Rules see size 0 for the other collectives.
constexpr bool has_message_size(Collective c) {
  return c == COLLTOOL_ALLGATHERV || c == COLLTOOL_REDUCE_SCATTER ||
         (!is_irregular(c) && c != COLLTOOL_BARRIER);
}

// Whether there is nothing to do, on any rank.
constexpr bool is_empty(const colltool_call& call) {
  return call.bytes == 0 && call.collective != COLLTOOL_BARRIER && !is_irregular(call.collective);
}

// The message size as rules count it: `call.bytes`, or the largest block where all ranks know the blocks.
inline uint64_t message_size(const colltool_call& call, int ranks) {
  if (!is_irregular(call.collective)) return call.bytes;
  if (!has_message_size(call.collective)) return 0;
  const colltool_block* blocks = call.collective == COLLTOOL_ALLGATHERV ? call.recv_blocks : call.send_blocks;
  uint64_t largest = 0;
  for (int rank = 0; rank < ranks; ++rank)
    largest = blocks[rank].bytes > largest ? blocks[rank].bytes : largest;
  return largest;
}

}  // namespace colltool
