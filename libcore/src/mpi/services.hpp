// What the layers above and the tools need from the runtime, beyond the public C interface.
#pragma once

#include <colltool/api/requests.h>
#include <colltool/plugin/direct.h>

#include "mpi/host.hpp"
#include "plan/plan.hpp"
#include "selection/selection.hpp"

namespace colltool::mpi {

// The functions below are collective over `comm`, which colltool must serve, and throw Error.

// What selection knows about the communicator.
selection::TeamFacts facts_of(MPI_Comm comm);

// Whether colltool_comm_set_driver would accept it; the same on all ranks.
bool allows_driver(MPI_Comm comm, colltool_driver driver);

// Puts `choice` before all rules for this communicator and collective; null restores the rules.
void force_choice(MPI_Comm comm, Collective collective, const rules::Choice* choice);

// Replaces the rules of all communicators that share `comm`'s context. Rank 0's `gathered` counts, and
// comes from selection::gather_policy. No collective may be pending or running on any of them.
void replace_policy(MPI_Comm comm, const std::string& gathered);

// A persistent request that runs a plan with no subgroup steps. Places in its send and recv buffers are
// absolute addresses, and each reduce step's `peer` is an index into `reducers`.
colltool_request make_plan_request(MPI_Comm comm, plan::Plan plan,
                                   std::vector<std::shared_ptr<const colltool_reducer>> reducers);

// Local: the reducer for packed elements of `type`. Throws Error if MPI defines none, or if `op` is a user's
// and does not come from colltool_op_create.
std::shared_ptr<const colltool_reducer> reducer_for(MPI_Op op, MPI_Datatype type);

// Local: the rules in effect for `comm`.
std::shared_ptr<const selection::Policy> policy_of(MPI_Comm comm);

}  // namespace colltool::mpi
