# Finds the MPIs to serve. The first is the default, which the examples link and the tools load unless told
# otherwise.
#   COLLTOOL_ABIS                 of mpich, openmpi and standard, those whose headers were found
#   colltool_mpi_headers_<abi>    mpi.h without the library
#   COLLTOOL_DEFAULT_ABI, COLLTOOL_MPI_LIBRARY    the default MPI's
include(${CMAKE_CURRENT_LIST_DIR}/MpiWrapper.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/PreferMpich.cmake)

# On a machine with no other MPI, the first that is named is the default.
find_program(COLLTOOL_MPICC_IN_PATH NAMES mpicc mpicc.mpich mpicc.openmpi)
if(NOT MPI_C_COMPILER AND NOT MPI_HOME AND NOT COLLTOOL_MPICC_IN_PATH AND COLLTOOL_MPI_COMPILERS)
  list(GET COLLTOOL_MPI_COMPILERS 0 MPI_C_COMPILER)
endif()
# FindMPI would pair a given compiler with the first launcher in PATH, which may be another MPI's.
if(MPI_C_COMPILER AND NOT MPIEXEC_EXECUTABLE)
  colltool_launcher_beside(launcher ${MPI_C_COMPILER})
  if(launcher)
    set(MPIEXEC_EXECUTABLE ${launcher} CACHE FILEPATH "Executable for running MPI programs.")
  endif()
endif()
find_package(MPI 3.1 REQUIRED COMPONENTS C)

colltool_main_mpi_library(COLLTOOL_MPI_LIBRARY ${MPI_C_LIBRARIES})
if(NOT COLLTOOL_MPI_LIBRARY)
  message(FATAL_ERROR "colltool needs a shared MPI library, and found none in '${MPI_C_LIBRARIES}'. "
                      "Build with a plain compiler, and name MPI's wrapper with -DMPI_C_COMPILER=.")
endif()
colltool_read_mpi_header(default "${MPI_C_COMPILE_DEFINITIONS}" ${MPI_C_INCLUDE_DIRS})
if(NOT default_ABI)
  message(FATAL_ERROR "The mpi.h in '${MPI_C_INCLUDE_DIRS}' is not of MPICH's family, Open MPI or the standard ABI. "
                      "Name another MPI's wrapper with -DMPI_C_COMPILER=.")
endif()
set(COLLTOOL_DEFAULT_ABI ${default_ABI})

# Only MPI's own headers: a conda environment has others beside them, which would hide the system's.
set(COLLTOOL_ABIS "")
function(colltool_serve_abi mpi)
  set(abi ${${mpi}_ABI})
  if(abi IN_LIST COLLTOOL_ABIS)
    return()
  endif()
  set(COLLTOOL_ABIS ${COLLTOOL_ABIS} ${abi} PARENT_SCOPE)
  set(folder ${PROJECT_BINARY_DIR}/mpi-headers/${abi})
  file(GLOB headers ${${mpi}_HEADER_FOLDER}/mpi*.h)
  foreach(header IN LISTS headers)
    get_filename_component(name ${header} NAME)
    configure_file(${header} ${folder}/${name} COPYONLY)
  endforeach()
  add_library(colltool_mpi_headers_${abi} INTERFACE)
  target_include_directories(colltool_mpi_headers_${abi} SYSTEM INTERFACE ${folder})
  target_compile_definitions(colltool_mpi_headers_${abi} INTERFACE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX
                             ${${mpi}_DEFINITIONS})
  message(STATUS "Serving the ABI '${abi}', with the headers in ${${mpi}_HEADER_FOLDER}")
endfunction()

colltool_serve_abi(default)
foreach(wrapper IN LISTS COLLTOOL_MPI_COMPILERS)
  colltool_read_mpi_wrapper(named "${wrapper}")
  if(named_PROBLEM)
    message(FATAL_ERROR "COLLTOOL_MPI_COMPILERS names '${wrapper}', but ${named_PROBLEM}. "
                        "Give the path of an MPI's mpicc or mpicc_abi.")
  endif()
  colltool_serve_abi(named)
endforeach()

if(COLLTOOL_FIND_MPIS)
  # Debian's names, and the folders in which Red Hat and SUSE keep each MPI out of PATH.
  file(GLOB packaged /usr/lib64/*mpi*/bin/mpicc /usr/lib64/mpi/gcc/*/bin/mpicc)
  get_filename_component(beside_default "${MPI_C_COMPILER}" DIRECTORY)
  foreach(wrapper mpicc mpicc.mpich mpicc.openmpi mpicc_abi ${beside_default}/mpicc_abi ${packaged})
    colltool_read_mpi_wrapper(found ${wrapper})
    if(NOT found_PROBLEM)
      colltool_serve_abi(found)
    endif()
  endforeach()
endif()
