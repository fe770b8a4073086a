colltool_mpi_program(pset_probe probe.c)
target_link_libraries(pset_probe PRIVATE colltool)
colltool_script_tests(resizing)
