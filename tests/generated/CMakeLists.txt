find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
colltool_mpi_program(generated_programs ${sources})
target_link_libraries(generated_programs PRIVATE Threads::Threads)
# Every byte of every message is drawn and hashed.
target_compile_options(generated_programs PRIVATE -O1)
set_target_properties(generated_programs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(yielding_ucx MODULE yielding_ucx.c)
target_link_libraries(yielding_ucx PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(yielding_ucx PROPERTIES PREFIX "" C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

colltool_script_tests()
