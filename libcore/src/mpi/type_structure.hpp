#pragma once

#include "mpi/datatypes.hpp"

namespace colltool::mpi {

// The size and bounds of a valid type, and where its bytes lie. That is read from the calls that built the
// type, so the cost does not depend on its size.
TypeInfo measure_type(MPI_Datatype type);

// For TypeInfo::element.
int8_t element_of_size(uint64_t bytes, std::initializer_list<reduce::Element> candidates);

}  // namespace colltool::mpi
