colltool_layer(scheduler colltool_base colltool_registry PkgConfig::YAML_CPP)
