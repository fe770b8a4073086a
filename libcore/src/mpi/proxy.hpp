// MPI requests that stand for ours: MPICH's extended generalized requests, which MPI polls.
#pragma once

#include "mpi/request.hpp"

namespace colltool::mpi {

// An MPI request for this active one, which it owns from now on unless it is persistent. Returns an MPI
// error code, or throws MpiError if the host has no such requests.
int make_proxy(Request* request, MPI_Request* proxy);

// An open proxy stands for a request of ours that is not finished.
bool has_open_proxies();
bool is_open_proxy(MPI_Request request);

// If `proxy` is an open one, advances it a little or to its end. MPI itself never polls in
// MPI_Request_get_status, and only spins in MPI_Wait.
void test_proxy(MPI_Request proxy);
void wait_for_proxy(MPI_Request proxy, engine::Chore* chore = nullptr);

}  // namespace colltool::mpi
