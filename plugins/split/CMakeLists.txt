include_directories(.)
add_compile_definitions(COLLTOOL_VERSION="${PROJECT_VERSION}")
colltool_add_subdirectories(.)
