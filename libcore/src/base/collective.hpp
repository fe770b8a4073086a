#pragma once

#include <colltool/plugin/call.h>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace colltool {

using Collective = colltool_collective;
inline constexpr int collective_count = 22;

inline constexpr std::array<Collective, collective_count> all_collectives = [] {
  std::array<Collective, collective_count> list{};
  for (int id = 0; id < collective_count; ++id) list[id] = static_cast<Collective>(id);
  return list;
}();

// How a buffer is divided among the ranks.
enum class Division : uint8_t {
  unused,
  whole,           // one block
  equal_blocks,    // one for each rank, of one size
  counted_blocks,  // one for each rank, each right after the last
  placed_blocks    // one for each rank, each with its own size and place
};

// Which ranks use a buffer, where the collective has a root.
enum class Users : uint8_t { all, root };

struct CollectiveTraits {
  std::string_view name;
  Division send;
  Users senders;
  Division recv;
  Users receivers;
  bool has_root;
  bool reduces;
};

// By id. A bcast's one buffer counts as `recv`. Algorithms see all neighborhood collectives alike.
inline constexpr std::array<CollectiveTraits, collective_count> collective_traits = [] {
  using enum Division;
  using enum Users;
  return std::array<CollectiveTraits, collective_count>{{
      {"allgather", whole, all, equal_blocks, all, false, false},
      {"allgatherv", whole, all, placed_blocks, all, false, false},
      {"allreduce", whole, all, whole, all, false, true},
      {"alltoall", equal_blocks, all, equal_blocks, all, false, false},
      {"alltoallv", placed_blocks, all, placed_blocks, all, false, false},
      {"alltoallw", placed_blocks, all, placed_blocks, all, false, false},
      {"barrier", unused, all, unused, all, false, false},
      {"bcast", unused, all, whole, all, true, false},
      {"exscan", whole, all, whole, all, false, true},
      {"gather", whole, all, equal_blocks, root, true, false},
      {"gatherv", whole, all, placed_blocks, root, true, false},
      {"reduce", whole, all, whole, root, true, true},
      {"reduce_scatter", counted_blocks, all, whole, all, false, true},
      {"reduce_scatter_block", equal_blocks, all, whole, all, false, true},
      {"scan", whole, all, whole, all, false, true},
      {"scatter", equal_blocks, root, whole, all, true, false},
      {"scatterv", placed_blocks, root, whole, all, true, false},
      {"neighbor_allgather", placed_blocks, all, placed_blocks, all, false, false},
      {"neighbor_allgatherv", placed_blocks, all, placed_blocks, all, false, false},
      {"neighbor_alltoall", placed_blocks, all, placed_blocks, all, false, false},
      {"neighbor_alltoallv", placed_blocks, all, placed_blocks, all, false, false},
      {"neighbor_alltoallw", placed_blocks, all, placed_blocks, all, false, false},
  }};
}();

constexpr const CollectiveTraits& traits_of(Collective c) { return collective_traits[c]; }

// In lower case, as in "reduce_scatter_block".
constexpr std::string_view name_of(Collective c) { return traits_of(c).name; }
std::optional<Collective> find_collective(std::string_view name);
std::vector<std::string> collective_names();

enum class Form : uint8_t { blocking, nonblocking, persistent };

// As in "bcast", "ibcast" or "bcast_init".
std::string call_name(Collective collective, Form form);

constexpr bool is_among_neighbors(Collective c) { return c >= COLLTOOL_NEIGHBOR_ALLGATHER; }
// The two in which a rank sends the same block to all its targets.
constexpr bool gathers_from_neighbors(Collective c) {
  return c == COLLTOOL_NEIGHBOR_ALLGATHER || c == COLLTOOL_NEIGHBOR_ALLGATHERV;
}
constexpr bool is_reduction(Collective c) { return traits_of(c).reduces; }
constexpr bool has_root(Collective c) { return traits_of(c).has_root; }
constexpr bool has_blocks(Division division) { return division >= Division::equal_blocks; }
constexpr bool has_uneven_blocks(Division division) { return division >= Division::counted_blocks; }

// The scatters, with a block for each rank at the root.
constexpr bool is_scatter(Collective c) { return traits_of(c).senders == Users::root; }
// The alltoalls and reduce-scatters, in which every rank has a block for every other.
constexpr bool has_all_pairs(Collective c) {
  return has_blocks(traits_of(c).send) && !has_root(c) && !is_among_neighbors(c);
}

// Whether each rank's block has a size of its own.
constexpr bool is_irregular(Collective c) {
  return has_uneven_blocks(traits_of(c).send) || has_uneven_blocks(traits_of(c).recv);
}

// Whether all ranks know a message size. Rules see size 0 for the other collectives.
constexpr bool has_message_size(Collective c) {
  const bool all_know_blocks = !has_root(c) && traits_of(c).send != traits_of(c).recv;
  return is_irregular(c) ? all_know_blocks : c != COLLTOOL_BARRIER;
}

// Whether there is nothing to do, on any rank.
constexpr bool is_empty(Collective c, uint64_t bytes) {
  return bytes == 0 && c != COLLTOOL_BARRIER && !is_irregular(c);
}
constexpr bool is_empty(const colltool_call& call) { return is_empty(call.collective, call.bytes); }

// Empty where the call has none.
inline std::span<const colltool_block> sent_blocks(const colltool_call& call, int ranks) {
  if (call.send_blocks == nullptr) return {};
  return {call.send_blocks,
          static_cast<size_t>(call.neighbors != nullptr ? call.neighbors->target_count : ranks)};
}
inline std::span<const colltool_block> received_blocks(const colltool_call& call, int ranks) {
  if (call.recv_blocks == nullptr) return {};
  return {call.recv_blocks,
          static_cast<size_t>(call.neighbors != nullptr ? call.neighbors->source_count : ranks)};
}

// The message size as rules count it: `call.bytes`, or the largest block where all ranks know the blocks.
inline uint64_t message_size(const colltool_call& call, int ranks) {
  if (!is_irregular(call.collective)) return call.bytes;
  if (!has_message_size(call.collective)) return 0;
  const colltool_block* blocks = call.collective == COLLTOOL_ALLGATHERV ? call.recv_blocks : call.send_blocks;
  uint64_t largest = 0;
  for (int rank = 0; blocks != nullptr && rank < ranks; ++rank)
    largest = blocks[rank].bytes > largest ? blocks[rank].bytes : largest;
  return largest;
}

}  // namespace colltool
