colltool_plugin(split_devices PkgConfig::HWLOC)
