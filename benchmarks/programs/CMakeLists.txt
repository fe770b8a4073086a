# compare.py builds its own copy for each environment; this one keeps the source compiling.
add_executable(programs_hop hop.c)
target_link_libraries(programs_hop PRIVATE MPI::MPI_C)
