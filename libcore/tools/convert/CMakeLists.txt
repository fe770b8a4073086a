colltool_layer(convert colltool_edit nlohmann_json::nlohmann_json)
