find_package(Threads REQUIRED)
colltool_mpi_program(observed observed.c)
target_link_libraries(observed PRIVATE Threads::Threads)
set_target_properties(observed PROPERTIES ENABLE_EXPORTS ON)
target_compile_options(observed PRIVATE -g)
target_compile_definitions(observed PRIVATE _GNU_SOURCE)
colltool_mpi_program(summed summed.c)

add_library(slow_plugin MODULE slow_plugin.c)
target_link_libraries(slow_plugin PRIVATE colltool_headers)
add_dependencies(mpi_tests slow_plugin)
set_target_properties(slow_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/slow)

colltool_script_tests(learning report reproducible)
# What they look at is decided by times, which another test's ranks would disturb.
set_tests_properties(observing.learning observing.report PROPERTIES RUN_SERIAL ON)
