if(NOT SIMGRID_FOUND)
  return()
endif()
colltool_sources(sources)
add_library(colltool_simgrid MODULE ${sources})
target_include_directories(colltool_simgrid PRIVATE ..)
target_link_libraries(colltool_simgrid PRIVATE PkgConfig::SIMGRID)
# SimGrid's headers define variables that must be the library's own.
set_target_properties(colltool_simgrid PROPERTIES PREFIX "" OUTPUT_NAME simgrid CXX_VISIBILITY_PRESET default
                      VISIBILITY_INLINES_HIDDEN OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/colltool)
colltool_strict(colltool_simgrid)
install(TARGETS colltool_simgrid LIBRARY DESTINATION lib/colltool)
