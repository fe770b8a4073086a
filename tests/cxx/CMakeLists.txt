colltool_mpi_program(cxx_wrapper wrapper.cpp)
target_link_libraries(cxx_wrapper PRIVATE colltool::colltool)
colltool_script_tests(wrapper)
