colltool_plugin(p2p)
target_compile_definitions(colltool_plugin_p2p PRIVATE COLLTOOL_VERSION="${PROJECT_VERSION}")
