colltool_layer(strided)
target_compile_options(colltool_strided PRIVATE -O2)
