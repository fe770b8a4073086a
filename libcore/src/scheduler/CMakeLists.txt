colltool_layer(scheduler colltool_base colltool_registry PkgConfig::YAML_CPP)
# Ranks need only these two, and so should not link the rest.
set_source_files_properties(channel.cpp sockets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
