add_executable(learning_recovery recovery.c)
target_link_libraries(learning_recovery PRIVATE colltool)

add_library(learning_slow MODULE ${PROJECT_SOURCE_DIR}/tests/observing/slow_plugin.c)
target_link_libraries(learning_slow PRIVATE colltool_headers)
set_target_properties(learning_slow PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/slow)
add_dependencies(learning_recovery learning_slow)
