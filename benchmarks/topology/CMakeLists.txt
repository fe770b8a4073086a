add_executable(split_cost split_cost.c)
target_link_libraries(split_cost PRIVATE MPI::MPI_C)
