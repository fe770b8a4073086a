colltool_static_library(colltool_rtop colltool_reduce colltool_front)
target_include_directories(colltool_rtop SYSTEM PRIVATE ../front/any_abi)
target_compile_options(colltool_rtop PRIVATE
  -ffp-contract=off -fno-fast-math  # results must not depend on the processor
  -fno-tree-slp-vectorize           # paired loads of digits that were just stored singly stall
  -fno-math-errno -fno-semantic-interposition)
set_source_files_properties(library/kernels.cpp library/exact_kernels.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
