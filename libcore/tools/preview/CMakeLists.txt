colltool_layer(preview colltool_topology)
# A proposal counts and names devices as the split by devices does.
target_sources(colltool_preview PRIVATE ${PROJECT_SOURCE_DIR}/plugins/split/devices/inventory.cpp)
target_include_directories(colltool_preview PRIVATE ${PROJECT_SOURCE_DIR}/plugins/split)
