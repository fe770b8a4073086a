colltool_layer(rules colltool_base PkgConfig::YAML_CPP nlohmann_json::nlohmann_json)
