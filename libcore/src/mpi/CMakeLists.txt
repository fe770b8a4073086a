colltool_layer(mpi colltool_team colltool_topology colltool_mpi_headers nlohmann_json::nlohmann_json)
target_compile_definitions(colltool_mpi PRIVATE COLLTOOL_MPI_LIBRARY="${COLLTOOL_MPI_LIBRARY}")
