# Debian's plain mpicc is Open MPI's when both libraries are installed. Unless told otherwise, take MPICH's.
if(NOT MPI_C_COMPILER AND NOT MPI_CXX_COMPILER AND NOT MPI_HOME AND NOT DEFINED MPI_EXECUTABLE_SUFFIX)
  find_program(COLLTOOL_FIRST_MPICC mpicc)
  if(EXISTS /usr/bin/mpicc.mpich AND COLLTOOL_FIRST_MPICC MATCHES "^(/usr)?/bin/")
    set(MPI_EXECUTABLE_SUFFIX .mpich)
  endif()
endif()
