# Installed where pset-run finds it by name.
function(colltool_pset_example name)
  add_executable(colltool-${name} ${name}.c)
  target_link_libraries(colltool-${name} PRIVATE colltool)
  colltool_strict(colltool-${name})
  set_target_properties(colltool-${name} PROPERTIES INSTALL_RPATH "$ORIGIN/../.."
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/colltool/examples)
  install(TARGETS colltool-${name} RUNTIME DESTINATION lib/colltool/examples)
endfunction()

# Their short names could clash with the targets of a project that fetches this one.
if(PROJECT_IS_TOP_LEVEL)
  colltool_add_subdirectories(.)
endif()
