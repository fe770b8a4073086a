// Lists of numbers between the ranks of a communicator, in the order sent. They travel on the private
// communicator, where they arrive whichever collective each rank has called. One thread at a time may call.
#pragma once

#include "mpi/communicator.hpp"

namespace colltool::mpi {

// Never waits.
void post_numbers(Communicator& communicator, int to_rank, std::vector<int64_t> numbers);
// Empty if none have arrived.
std::vector<int64_t> collect_numbers(Communicator& communicator, int from_rank);

}  // namespace colltool::mpi
