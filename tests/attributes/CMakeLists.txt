colltool_mpi_program(attribute_callbacks callbacks.c)
colltool_script_tests()
