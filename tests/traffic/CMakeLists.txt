# Counts do not vary, so unlike timings they can be tested.
if(NOT COLLTOOL_BENCHMARKS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/benchmarks/traffic counter)
endif()
colltool_script_tests()
