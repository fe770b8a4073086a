colltool_unit_test(verify colltool_verify)
add_dependencies(verify_test colltool_plugins)

# Somebody else's plugin with a wrong algorithm, for the tests of `colltool plan`.
add_library(faulty_planner MODULE faulty_plugin.cpp)
target_link_libraries(faulty_planner PRIVATE colltool_headers)
set_target_properties(faulty_planner PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin/faulty-planner)
