# Linked to MPI alone, as mpicc would build it, and not installed.
add_executable(power power.c)
target_link_libraries(power PRIVATE MPI::MPI_C m)
set_target_properties(power PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
colltool_strict(power)
