#pragma once

#include <string>

namespace colltool::cli {

// The launcher of the MPI that `program` uses; the default MPI's if `program` is empty or shows none. The
// program is only read, never run. Throws Error if that MPI has no launcher, since another's would start
// unconnected copies of the program.
std::string matching_launcher(const std::string& program);

// The MPI library that the program links, directly or through others, or "".
std::string linked_mpi_library(const std::string& program);

// The same, or for Python and its scripts that of its mpi4py.
std::string mpi_library_used_by(const std::string& program);

// The program itself, or the interpreter that its "#!" line names.
std::string executable_of(const std::string& program);

// The dynamic loader's complaint about a library that the executable needs, or "".
std::string loading_problem(const std::string& executable);

// The MPI library that is installed with this launcher, or "": srun, for one, belongs to none.
std::string mpi_library_beside(const std::string& launcher);

// The nearest ancestor of this process that is an MPI's launcher or its helper on a node, or "".
std::string launcher_of_this_process();

bool is_open_mpi_launcher(const std::string& file);

}  // namespace colltool::cli
