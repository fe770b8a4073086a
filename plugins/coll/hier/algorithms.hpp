// The planners, by file. In their comments, N nodes of k ranks hold a vector of n bytes, or p blocks.
#pragma once

#include "hierarchy.hpp"
#include "sorting.hpp"

namespace colltool::hier {

// These go through the leaders of a hierarchy.
void barrier_through(const Steps& steps, const Hierarchy& hierarchy);
void bcast_through(const Steps& steps, const Hierarchy& hierarchy);
void reduce_through(const Steps& steps, const Hierarchy& hierarchy);
void allreduce_through(const Steps& steps, const Hierarchy& hierarchy);

void scan_through(const Steps& steps, const Hierarchy& hierarchy);

void gather_through(const Steps& steps, const Hierarchy& hierarchy);
void scatter_through(const Steps& steps, const Hierarchy& hierarchy);
void allgather_through(const Steps& steps, const Hierarchy& hierarchy);
void reduce_scatter_through(const Steps& steps, const Hierarchy& hierarchy);

// Parameters: leaders, chunks.
void sliced_bcast(Builder& b);
void sliced_reduce(Builder& b);
void sliced_allreduce(Builder& b);

// Parameters: segment, window.
void double_tree_bcast(Builder& b);
void double_tree_reduce(Builder& b);

// Parameter: batch.
void ring_allgather(Builder& b);
// Parameter: leaders.
void sliced_allgather(Builder& b);

// Parameter: leaders.
void sliced_reduce_scatter(Builder& b);
void ring_reduce_scatter(Builder& b);

// Bundles cost memory in proportion to the blocks, and save only the cost of messages.
inline constexpr int64_t longest_bundled_block = 16 << 10;

// Parameters: leaders, for those that go by leaders; then slot, for the irregular ones.
void alltoall_in_lanes(Builder& b);
void alltoall_by_leaders(Builder& b);
void alltoallv_in_lanes(Builder& b);
void alltoallv_by_leaders(Builder& b);

void split_among_neighbors(Builder& b);

// To the stage's head. Returns where this rank's partial result then lies.
Place reduce_in(const Steps& steps, const Stage& stage, Place held, Place sum, uint64_t bytes);
// From the leaders of the top stage to all ranks.
void bcast_below_top(const Steps& steps, const Hierarchy& hierarchy, Place place, uint64_t bytes);
// A channel of its own lets one segment come down while the next goes up. Regrouped ranks do without, to
// save teams.
int channel_down(const Steps& steps, const Hierarchy& hierarchy);

}  // namespace colltool::hier
