add_subdirectory(command)
add_executable(pset-run main.cpp)
target_link_libraries(pset-run PRIVATE colltool_pset_run)
add_dependencies(pset-run colltool_command colltool_plugin_pset colltool_pmpi)
colltool_strict(pset-run)
install(TARGETS pset-run RUNTIME DESTINATION bin)

# `man colltool-pset-run`, as for every other subcommand.
find_program(COLLTOOL_SCDOC scdoc)
if(COLLTOOL_SCDOC)
  set(alias ${PROJECT_BINARY_DIR}/share/man/man1/colltool-pset-run.1)
  file(WRITE ${alias} ".so man1/pset-run.1\n")
  install(FILES ${alias} DESTINATION share/man/man1)
endif()
