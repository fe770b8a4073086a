add_executable(colltool-heat heat.c)
target_link_libraries(colltool-heat PRIVATE colltool)
colltool_strict(colltool-heat)
set_target_properties(colltool-heat PROPERTIES INSTALL_RPATH "$ORIGIN/../.."
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/colltool/examples)
install(TARGETS colltool-heat RUNTIME DESTINATION lib/colltool/examples)
