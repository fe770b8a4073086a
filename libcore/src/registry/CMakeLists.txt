colltool_layer(registry colltool_base Boost::filesystem)
