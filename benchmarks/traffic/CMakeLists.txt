if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR COLLTOOL_SANITIZE)
  return()
endif()

# shm's own sources, with GCC's hooks on every access. hooks.cpp stands in for the sanitizer's library.
file(GLOB shm_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/coll/shm/*.cpp)
add_library(hooked_shm OBJECT ${shm_sources})
target_link_libraries(hooked_shm PRIVATE colltool_headers)
target_compile_options(hooked_shm PRIVATE -O2 -fno-lto -fsanitize=thread -fno-builtin-memcpy -U_FORTIFY_SOURCE)

add_executable(node_traffic caches.cpp hooks.cpp main.cpp steady_calls.cpp)
target_link_libraries(node_traffic PRIVATE hooked_shm colltool_verify colltool_topology CLI11::CLI11
  nlohmann_json::nlohmann_json)
target_include_directories(node_traffic PRIVATE ${PROJECT_SOURCE_DIR}/plugins/coll)
add_dependencies(node_traffic colltool_plugins)
set_target_properties(node_traffic PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench-bin)
target_link_options(node_traffic PRIVATE LINKER:--wrap=memcpy)
