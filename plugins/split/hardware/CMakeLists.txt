colltool_plugin(split_hardware PkgConfig::HWLOC)
