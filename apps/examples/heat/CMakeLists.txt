add_executable(colltool-heat heat.c)
target_link_libraries(colltool-heat PRIVATE colltool_pset colltool_mpi_headers MPI::MPI_C)
colltool_strict(colltool-heat)
install(TARGETS colltool-heat RUNTIME DESTINATION bin)
