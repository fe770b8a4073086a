// Programs that use MPI Sessions. Without MPI_Init, colltool starts with the first communicator that is made
// from a group, and takes what it needs from a Session of its own, since the program may end its Sessions in
// any order.
#pragma once

#include "mpi/host.hpp"

namespace colltool::mpi {

// Each follows the host's call. Telling of one call twice does no harm.
void note_session_start(SessionHandle session);
void note_session_end(SessionHandle session);
void note_finalize();

// Collective, after MPI_Comm_create_from_group. Throws Error.
void set_up_from_group(MPI_Comm comm, const char* tag);

}  // namespace colltool::mpi
