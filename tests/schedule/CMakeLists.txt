colltool_mpi_program(schedules schedules.c)
target_link_libraries(schedules PRIVATE colltool colltool_headers)
colltool_script_tests()
