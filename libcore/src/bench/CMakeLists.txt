colltool_layer(bench colltool_mpi colltool_dispatch $<TARGET_NAME_IF_EXISTS:colltool_api> nlohmann_json::nlohmann_json)
