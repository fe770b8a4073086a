// The library's own collectives. Unlike the host's blocking ones, they give up the core while they wait.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mpi/host.hpp"

namespace colltool::pset {

void wait_patiently(MPI_Request& request);
// From rank 0.
void broadcast(std::span<int> values, MPI_Comm comm);
// The others need not know how many there are.
void broadcast_list(std::vector<int>& values, MPI_Comm comm);
int highest_of_all(int value, MPI_Comm comm);

// Ranks meet with one of these when a callback returns or redistributes. Since both use the same
// collective, a callback that returns early cannot leave the others waiting in a redistribution.
struct Meeting {
  int64_t has_returned = 0;
  int64_t culprit = -1;
  int64_t is_redistributing = 0;
  int64_t fault = MPI_SUCCESS;
  // A number and its negation, so that the highest of all give both extremes.
  int64_t total = 0, negated_total = 0;
  int64_t element_bytes = 0, negated_element_bytes = 0;
};

// Field by field.
Meeting highest_of_all(const Meeting& own, MPI_Comm comm);

}  // namespace colltool::pset
