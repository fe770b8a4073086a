colltool_unit_test(shm colltool_headers)
file(GLOB plugin_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/coll/shm/*.cpp)
target_sources(shm_test PRIVATE ${plugin_sources} ${PROJECT_SOURCE_DIR}/libcore/tools/verify/stepped_node.cpp)
target_include_directories(shm_test PRIVATE ${PROJECT_SOURCE_DIR}/plugins ${PROJECT_SOURCE_DIR}/libcore/tools)
