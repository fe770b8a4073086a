colltool_layer(rtop colltool_reduce colltool_mpi $<TARGET_NAME_IF_EXISTS:colltool_api>)
# Results must not depend on whether the processor has fused multiply-add.
target_compile_options(colltool_rtop PRIVATE -ffp-contract=off -fno-fast-math -fno-math-errno)
set_source_files_properties(library/kernels.cpp library/exact_kernels.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
