# Finds the MPI to build with. Sets COLLTOOL_MPI_LIBRARY, which the tools load, and COLLTOOL_FOR_OPEN_MPI.
include(${CMAKE_CURRENT_LIST_DIR}/PreferMpich.cmake)

# FindMPI would pair a given compiler with the first launcher in PATH, which may be another MPI's.
if(MPI_C_COMPILER AND NOT MPIEXEC_EXECUTABLE)
  get_filename_component(wrapper ${MPI_C_COMPILER} PROGRAM)
  string(REGEX REPLACE "/mpicc([^/]*)$" "/mpiexec\\1" launcher "${wrapper}")
  if(NOT launcher STREQUAL wrapper AND EXISTS "${launcher}")
    set(MPIEXEC_EXECUTABLE ${launcher} CACHE FILEPATH "Executable for running MPI programs.")
  endif()
endif()
find_package(MPI 3.1 REQUIRED COMPONENTS C)

set(libraries ${MPI_C_LIBRARIES})
list(FILTER libraries INCLUDE REGEX "/libmpi[^/]*\\.so")
list(FILTER libraries EXCLUDE REGEX "/libmpi[^/]*(cxx|fort)[^/]*$")
if(NOT libraries)
  message(FATAL_ERROR "colltool needs a shared MPI library, and found none in '${MPI_C_LIBRARIES}'. "
                      "Build with a plain compiler, and name MPI's wrapper with -DMPI_C_COMPILER=.")
endif()
list(GET libraries 0 library)
get_filename_component(library ${library} REALPATH)
# The soname's link outlasts an upgrade of the library; the full version's file does not.
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" COLLTOOL_MPI_LIBRARY ${library})

include(CheckSymbolExists)
include(CMakePushCheckState)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_INCLUDES ${MPI_C_INCLUDE_DIRS})
check_symbol_exists(OPEN_MPI mpi.h COLLTOOL_FOR_OPEN_MPI)
cmake_pop_check_state()

# mpi.h without the library: colltool calls whichever MPI the program itself has loaded.
add_library(colltool_mpi_headers INTERFACE)
target_include_directories(colltool_mpi_headers SYSTEM INTERFACE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(colltool_mpi_headers INTERFACE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
