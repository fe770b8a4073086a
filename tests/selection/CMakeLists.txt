colltool_unit_test(selection colltool_convert)
add_dependencies(selection_test colltool_plugins)

colltool_mpi_program(rules_plain plain.c)
colltool_mpi_program(rules_api api.c)
target_link_libraries(rules_api PRIVATE colltool)
colltool_script_tests(obedience)
