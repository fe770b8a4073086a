// The planners, by file. In their comments, N nodes hold a vector of n bytes.
#pragma once

#include "hierarchy.hpp"

namespace colltool::hier {

void simple_barrier(Builder& b);
void simple_bcast(Builder& b);
void simple_reduce(Builder& b);
void simple_allreduce(Builder& b);

// Parameters: segment, window.
void pipeline_bcast(Builder& b);
void pipeline_reduce(Builder& b);
void pipeline_allreduce(Builder& b);

void simple_gather(Builder& b);
void simple_scatter(Builder& b);
void simple_allgather(Builder& b);

void sliced_allreduce(Builder& b);

void split_among_neighbors(Builder& b);

// From the leaders of the top stage to all ranks, in the recv buffer.
void bcast_below_top(const Steps& steps, const Hierarchy& hierarchy, uint64_t bytes, int channel = 0);

}  // namespace colltool::hier
