colltool_unit_test(bench colltool_bench $<TARGET_OBJECTS:colltool_ranks_${test_ABI}> colltool_ranks_${test_ABI})

add_library(idle_plugin MODULE idle_plugin.c)
target_link_libraries(idle_plugin PRIVATE colltool_headers)
add_dependencies(mpi_tests idle_plugin)
set_target_properties(idle_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/idle)
