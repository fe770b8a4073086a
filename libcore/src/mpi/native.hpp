// Calling the host MPI's own collectives.
#pragma once

#include <array>

#include "base/buffer.hpp"
#include "mpi/arguments.hpp"

namespace colltool::mpi {

// Arrays converted to the width that the host's function takes. They must last until the call completes.
using ConvertedArrays = std::array<Buffer, 4>;

// Whether the host has MPI 4's large counts and persistent collectives.
bool host_has_mpi_4();

// The persistent form needs MPI 4. Without it, a count beyond an int throws MpiError.
int call_native(const Arguments& arguments, Form form, ConvertedArrays& arrays, MPI_Request* request);

}  // namespace colltool::mpi
