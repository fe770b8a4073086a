colltool_plugin(hier)
target_compile_definitions(colltool_plugin_hier PRIVATE COLLTOOL_VERSION="${PROJECT_VERSION}")
