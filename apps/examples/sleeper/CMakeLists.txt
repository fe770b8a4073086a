add_executable(colltool-sleeper sleeper.c)
target_link_libraries(colltool-sleeper PRIVATE colltool)
colltool_strict(colltool-sleeper)
set_target_properties(colltool-sleeper PROPERTIES INSTALL_RPATH "$ORIGIN/../.."
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/colltool/examples)
install(TARGETS colltool-sleeper RUNTIME DESTINATION lib/colltool/examples)
