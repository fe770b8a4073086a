colltool_layer(observe colltool_team colltool_edit nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
# The headers only: the library is opened by the one rank that writes a report.
target_include_directories(colltool_observe SYSTEM PRIVATE ${LIBDW_INCLUDE_DIR})
