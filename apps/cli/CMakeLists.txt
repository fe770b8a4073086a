colltool_layer(cli colltool_topology CLI11::CLI11 nlohmann_json::nlohmann_json)
target_include_directories(colltool_cli PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_compile_definitions(colltool_cli PRIVATE COLLTOOL_MPIEXEC="${MPIEXEC_EXECUTABLE}")
# Arguments are parsed once, and optimising CLI11 would take longer than building the rest of this library.
target_compile_options(colltool_cli PRIVATE -O0)
