colltool_unit_test(verify colltool_verify)
add_dependencies(verify_test colltool_plugins)

# Somebody else's plugins with wrong algorithms, for the tests of `colltool plan`.
add_library(faulty_planner MODULE faulty_plugin.cpp)
add_library(faulty_direct MODULE faulty_direct_plugin.cpp)
add_library(dying MODULE dying_plugin.cpp)
foreach(plugin IN ITEMS faulty_planner faulty_direct dying)
  target_link_libraries(${plugin} PRIVATE colltool_headers)
  set_target_properties(${plugin} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin/faulty-planner)
endforeach()
