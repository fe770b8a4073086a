colltool_layer(predict colltool_verify colltool_tune colltool_edit)
# It alone uses tune, which needs an MPI to link.
set_source_files_properties(sweep.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
