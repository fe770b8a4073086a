colltool_layer(reduce)
# Highway's headers only: loading its library would cost every program milliseconds at start.
target_include_directories(colltool_reduce SYSTEM PUBLIC ${HIGHWAY_INCLUDE_DIRS})
target_compile_options(colltool_reduce PRIVATE -O2 -ffp-contract=off -fno-fast-math)
# The floating-point traps are the program's. A vectorised complex product would also compute lanes that it drops.
target_compile_options(colltool_reduce PRIVATE -ftrapping-math -fno-tree-vectorize -fno-tree-slp-vectorize)
set_source_files_properties(vector_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
