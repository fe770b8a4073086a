add_executable(pset_costs costs.c)
target_link_libraries(pset_costs PRIVATE colltool_pset colltool_mpi_headers MPI::MPI_C)
