colltool_layer(topology colltool_base PkgConfig::HWLOC PkgConfig::YAML_CPP)
