colltool_layer(mpi colltool_observe colltool_mpi_headers)
target_compile_definitions(colltool_mpi PRIVATE COLLTOOL_MPI_LIBRARY="${COLLTOOL_MPI_LIBRARY}")
