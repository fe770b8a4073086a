colltool_layer(observe colltool_team nlohmann_json::nlohmann_json)
