// The planners, by file. Their comments count costs for p ranks and n bytes in all, with a for each message,
// b for each byte moved, g for each byte reduced, L = ceil(log2 p), f = (p - 1) / p, and s segments. The
// radix k is 2 unless they say otherwise.
#pragma once

#include "pieces.hpp"

namespace colltool::p2p {

void linear_barrier(Builder& b);
void linear_bcast(Builder& b);
void linear_reduce(Builder& b);
void linear_allreduce(Builder& b);
void linear_gather(Builder& b);
void linear_scatter(Builder& b);
void linear_allgather(Builder& b);
void linear_alltoall(Builder& b);
void linear_among_neighbors(Builder& b);

// Parameters: radix; for bcast and the reductions also segment and window.
void knomial_barrier(Builder& b);
void knomial_bcast(Builder& b);
void knomial_reduce(Builder& b);
void knomial_allreduce(Builder& b);
void knomial_gather(Builder& b);
void knomial_scatter(Builder& b);

// Parameters: segment, window.
void chain_bcast(Builder& b);
void chain_reduce(Builder& b);
void chain_scan(Builder& b);
void chain_exscan(Builder& b);

// Parameters: segment, window.
void binary_tree_bcast(Builder& b);
void binary_tree_reduce(Builder& b);

// Parameters: segment, window.
void double_tree_bcast(Builder& b);
void double_tree_reduce(Builder& b);
void double_tree_allreduce(Builder& b);

// Parameters: segment, window.
void bine_bcast(Builder& b);
void bine_reduce(Builder& b);

void scatter_allgather_bcast(Builder& b);  // Parameter: radix.
void scatter_ring_bcast(Builder& b);

// Parameter, but for allgather: radix.
void doubling_allreduce(Builder& b);
void doubling_allgather(Builder& b);
void doubling_scan(Builder& b);
void doubling_exscan(Builder& b);

void halving_reduce_scatter(Builder& b);

void rabenseifner_reduce(Builder& b);
void rabenseifner_allreduce(Builder& b);

// Parameters: segment, window.
void ring_allgather(Builder& b);
void ring_allreduce(Builder& b);
void ring_reduce_scatter(Builder& b);

// Parameter: radix.
void bruck_allgather(Builder& b);
void bruck_alltoall(Builder& b);

// Parameter: radix.
void circulant_reduce(Builder& b);
void circulant_allreduce(Builder& b);
void circulant_allgather(Builder& b);
void circulant_reduce_scatter(Builder& b);

void swing_bcast(Builder& b);
void swing_reduce(Builder& b);
void swing_allreduce(Builder& b);
void swing_short_allreduce(Builder& b);
void swing_allgather(Builder& b);
void swing_reduce_scatter(Builder& b);

// Parameter: window.
void pairwise_allgather(Builder& b);
void pairwise_alltoall(Builder& b);
void pairwise_reduce_scatter(Builder& b);

void dissemination_barrier(Builder& b);  // Parameter: radix.

// Phases that several algorithms share. In the first, each rank starts with its own piece of `area`
// and ends with all; the rank `complete`, unless it is -1, has all from the start and receives nothing.
void share_around_ring(Builder& b, const Pieces& pieces, Place area, int complete);
void allgather_in_windows(Builder& b, int64_t window);
void alltoall_in_windows(Builder& b, int64_t window);

}  // namespace colltool::p2p
