#include <colltool/colltool.h>

#include "mpi/communicator.hpp"
#include "mpi/errors.hpp"

using namespace colltool::mpi;

int colltool_init() { return colltool_comm_attach(MPI_COMM_WORLD); }

int colltool_comm_attach(MPI_Comm comm) {
  return guarded(comm, [&] {
    attach(comm);
    return MPI_SUCCESS;
  });
}

int colltool_comm_last_choice(MPI_Comm comm, const char** component, const char** algorithm) {
  return guarded(comm, [&] {
    const Communicator* communicator = Communicator::find(comm);
    const colltool::registry::Algorithm* last =
        communicator != nullptr ? communicator->call.algorithm : nullptr;
    if (component != nullptr) *component = last != nullptr ? last->component->name : "native";
    if (algorithm != nullptr) *algorithm = last != nullptr ? last->name : "";
    return MPI_SUCCESS;
  });
}

int colltool_op_create(MPI_User_function* function, int commutative, MPI_Op* op) {
  return guarded(MPI_COMM_NULL, [&] {
    bind_host();
    const int code = host.Op_create(function, commutative, op);
    if (code == MPI_SUCCESS) remember_function(*op, function);
    return code;
  });
}

int colltool_op_free(MPI_Op* op) {
  return guarded(MPI_COMM_NULL, [&] {
    bind_host();
    return free_operation(op, host.Op_free);
  });
}
