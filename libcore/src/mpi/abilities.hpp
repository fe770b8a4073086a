#pragma once

#include "team/process.hpp"

namespace colltool::mpi {

// What the host MPI and this process allow.
team::Abilities own_abilities(const Settings& settings);

// Why this process must not have a progress thread, or "".
std::string why_no_progress_thread();

}  // namespace colltool::mpi
