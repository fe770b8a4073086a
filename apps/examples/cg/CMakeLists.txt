# Built as a user would build it, and not installed.
add_executable(cg cg.cpp)
target_link_libraries(cg PRIVATE colltool colltool_headers)
# Otherwise a compiler may round the body and the tail of a loop differently.
target_compile_options(cg PRIVATE -ffp-contract=off)
set_target_properties(cg PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
colltool_strict(cg)
