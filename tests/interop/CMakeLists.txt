colltool_mpi_program(interop_twin twin.c)
colltool_mpi_program(interop_large_counts large_counts.c)
target_link_libraries(interop_large_counts PRIVATE ${CMAKE_DL_LIBS})
add_library(interop_profiler SHARED profiler.c)
target_link_libraries(interop_profiler PRIVATE test_mpi)
set_target_properties(interop_profiler PROPERTIES C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(mpi_tests interop_profiler)
colltool_script_tests(fortran large_counts profiler)
