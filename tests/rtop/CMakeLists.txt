colltool_unit_test(rtop colltool_rtop Boost::headers MPI::MPI_C)
target_compile_options(rtop_test PRIVATE -ffp-contract=off)

colltool_mpi_program(rtop_callback callback.c)
colltool_mpi_program(rtop_distributed distributed.cpp)
foreach(program rtop_callback rtop_distributed)
  target_link_libraries(${program} PRIVATE colltool colltool_headers)
endforeach()
colltool_script_tests()
