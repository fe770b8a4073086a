# compare.py builds its own copy for each MPI; this one keeps the source compiling.
add_executable(compare_timing timing.c)
target_link_libraries(compare_timing PRIVATE MPI::MPI_C)
