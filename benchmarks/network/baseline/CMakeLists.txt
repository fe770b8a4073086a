add_library(colltool_recording STATIC recording.cpp)
target_include_directories(colltool_recording PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(colltool_recording PUBLIC colltool_plan)

add_executable(print_recording print_recording.cpp)
target_link_libraries(print_recording PRIVATE colltool_recording)

# Programs for smpirun, which loads them into a process that no sanitizer knows.
add_library(smpi_recorder MODULE call.cpp interpose.cpp rank_log.cpp recorder.cpp)
add_library(smpi_timer MODULE call.cpp timer.cpp)
foreach(program smpi_recorder smpi_timer)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/libcore/src)
  target_link_libraries(${program} PRIVATE PkgConfig::SIMGRID Boost::headers ${CMAKE_DL_LIBS})
  target_compile_options(${program} PRIVATE -O2 -fno-sanitize=all)
  target_link_options(${program} PRIVATE -fno-sanitize=all)
  set_target_properties(${program} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench-bin)
endforeach()
# It defines memcpy by memmove, which the compiler must not turn back.
target_compile_options(smpi_recorder PRIVATE -fno-builtin-memmove -U_FORTIFY_SOURCE)

foreach(target colltool_recording print_recording smpi_recorder smpi_timer)
  colltool_strict(${target})
endforeach()
