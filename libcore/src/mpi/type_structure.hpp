#pragma once

#include "mpi/datatypes.hpp"

namespace colltool::mpi {

// The size and bounds of a valid type, and where its bytes lie. That is read from the calls that built the
// type, so the cost does not depend on its size.
TypeInfo measure_type(MPI_Datatype type);

}  // namespace colltool::mpi
