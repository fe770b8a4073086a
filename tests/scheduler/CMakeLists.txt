colltool_unit_test(scheduler colltool_scheduler)
add_dependencies(scheduler_test colltool_plugin_pset)
target_sources(scheduler_test PRIVATE ${PROJECT_SOURCE_DIR}/plugins/pset/allocation.cpp)
target_include_directories(scheduler_test PRIVATE ${PROJECT_SOURCE_DIR}/plugins/pset)
# Built in, this keeps the fuzz target compiling and runs it on mutated samples.
target_sources(scheduler_test PRIVATE expression_fuzz.cpp)

# With Clang and -DCMAKE_CXX_FLAGS=-fsanitize=fuzzer-no-link,address: build the target expression_fuzz.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_executable(expression_fuzz EXCLUDE_FROM_ALL expression_fuzz.cpp)
  target_link_libraries(expression_fuzz PRIVATE colltool_scheduler)
  target_link_options(expression_fuzz PRIVATE -fsanitize=fuzzer)
  add_dependencies(expression_fuzz colltool_plugin_pset)
endif()
