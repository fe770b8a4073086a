colltool_unit_test(registry colltool_registry)

# Not in the installed folder: tests reach it through COLLTOOL_PLUGIN_PATH.
add_library(sample_plugin MODULE sample_plugin.c)
target_link_libraries(sample_plugin PRIVATE colltool_headers)
add_dependencies(mpi_tests sample_plugin)
set_target_properties(sample_plugin PROPERTIES PREFIX "" OUTPUT_NAME sample
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-plugins/sample)
add_dependencies(registry_test sample_plugin)
target_compile_definitions(registry_test PRIVATE SAMPLE_FOLDER="$<TARGET_FILE_DIR:sample_plugin>")
