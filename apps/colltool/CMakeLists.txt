# The sanitized tests need no other, and the rest takes as long to build as all that they test.
if(COLLTOOL_ONLY_RUN)
  add_executable(colltool_command main.cpp run.cpp)
  target_link_libraries(colltool_command PRIVATE colltool_cli)
  set_target_properties(colltool_command PROPERTIES OUTPUT_NAME colltool)
  add_dependencies(colltool_command colltool_pmpi)
  return()
endif()

colltool_sources(sources)
add_library(colltool_subcommands OBJECT ${sources})
target_link_libraries(colltool_subcommands PUBLIC colltool_cli colltool_layers)
target_compile_options(colltool_subcommands PRIVATE $<$<CONFIG:Release>:-O1>)
colltool_strict(colltool_subcommands)

# The same command is linked for each ABI. The one in bin hands over to another if the ranks' MPI needs it.
function(colltool_link_command target abi name folder)
  add_executable(${target} $<TARGET_OBJECTS:colltool_ranks_${abi}>)
  target_link_libraries(${target} PRIVATE colltool_subcommands colltool_ranks_${abi})
  file(RELATIVE_PATH libraries /${folder} /lib)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} INSTALL_RPATH "$ORIGIN/${libraries}"
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  install(TARGETS ${target} RUNTIME DESTINATION ${folder})
endfunction()

colltool_link_command(colltool_command ${COLLTOOL_DEFAULT_ABI} colltool bin)
add_dependencies(colltool_command colltool_plugins colltool_pmpi)
foreach(abi IN LISTS COLLTOOL_ABIS)
  if(NOT abi STREQUAL COLLTOOL_DEFAULT_ABI)
    colltool_link_command(colltool_command_${abi} ${abi} colltool-${abi} lib/colltool/mpi)
    add_dependencies(colltool_command colltool_command_${abi})
  endif()
endforeach()
