find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
colltool_mpi_program(generated_programs ${sources})
target_link_libraries(generated_programs PRIVATE Threads::Threads)
# Every byte of every message is drawn and hashed.
target_compile_options(generated_programs PRIVATE -O1)
set_target_properties(generated_programs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

colltool_test_module(yielding_ucx yielding_ucx.c)

colltool_script_tests(programs)
