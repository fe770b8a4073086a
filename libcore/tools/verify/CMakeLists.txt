colltool_layer(verify colltool_plan colltool_reduce colltool_selection)
# It fills and compares every byte of every call.
set_source_files_properties(direct_data.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON)
