#pragma once

#include "mpi/host.hpp"
#include "team/process.hpp"

namespace colltool::mpi {

// What the host MPI and this process allow.
team::Abilities own_abilities(bool is_thread_multiple);

// Open MPI's does, against the standard. `self` has only this rank.
bool create_group_copies_attributes(MPI_Comm self);

// Why this process must not have a progress thread, or "".
std::string why_no_progress_thread();

}  // namespace colltool::mpi
