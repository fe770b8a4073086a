// What RTOp, which is built once for all ABIs, needs of the MPI besides its allreduce.
#include <RTOp.h>

#include "front/private_calls.h"
#include "mpi/errors.hpp"
#include "mpi/host.hpp"

using namespace colltool::mpi;

void RTOp_MPI_type_signature(int num_values, int num_indexes, int num_chars, int* num_entries,
                             int block_lengths[], MPI_Aint displacements[], MPI_Datatype datatypes[]) {
  *num_entries = 0;
  MPI_Aint bytes = 0;
  const auto append = [&](int count, MPI_Aint each, MPI_Datatype type) {
    if (count == 0) return;
    block_lengths[*num_entries] = count;
    displacements[*num_entries] = bytes;
    datatypes[(*num_entries)++] = type;
    bytes += count * each;
  };
  append(3 + num_values, sizeof(RTOp_value_type), RTOpMPI_VALUE_TYPE);
  append(num_indexes, sizeof(RTOp_index_type), RTOpMPI_INDEX_TYPE);
  append(num_chars, sizeof(RTOp_char_type), RTOpMPI_CHAR_TYPE);
}

int colltool_private_rank(MPI_Comm comm, int* rank, int* size) {
  *rank = *size = 0;
  if (comm == MPI_COMM_NULL) return MPI_SUCCESS;
  return guarded(comm, [&] {
    bind_host();
    const int code = host.Comm_rank(comm, rank);
    return code != MPI_SUCCESS ? code : host.Comm_size(comm, size);
  });
}
