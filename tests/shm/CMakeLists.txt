colltool_unit_test(shm colltool_headers)
target_sources(shm_test PRIVATE ${PROJECT_SOURCE_DIR}/plugins/coll/shm/ring.cpp)
target_include_directories(shm_test PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
