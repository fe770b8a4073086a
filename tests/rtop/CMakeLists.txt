colltool_unit_test(rtop colltool_rtop Boost::headers test_mpi)
add_dependencies(rtop_test colltool)
target_compile_options(rtop_test PRIVATE -ffp-contract=off)

colltool_mpi_program(rtop_callback callback.c)
colltool_mpi_program(rtop_distributed distributed.cpp)
colltool_mpi_program(rtop_original original.c original_operators.c)
set_source_files_properties(original_operators.c PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS "-std=c89;-Werror=declaration-after-statement;-Werror=implicit;-Wno-unused-parameter")
foreach(program rtop_callback rtop_distributed rtop_original)
  target_link_libraries(${program} PRIVATE colltool colltool_headers)
endforeach()
colltool_script_tests(launched)
