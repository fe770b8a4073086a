# Both programs run the cases of conformance/. The first knows only MPI; the second also has the C API.
file(GLOB cases CONFIGURE_DEPENDS conformance/*.cpp)
list(FILTER cases EXCLUDE REGEX "/(with|without)_api.cpp$")
add_library(conformance_cases OBJECT ${cases})
target_link_libraries(conformance_cases PUBLIC test_mpi)
set_target_properties(conformance_cases PROPERTIES UNITY_BUILD ON)

# The reference is worked out for every word of every message.
add_library(conformance_trial OBJECT trial/buffer.cpp trial/trial.cpp)
target_link_libraries(conformance_trial PUBLIC test_mpi)
target_compile_options(conformance_trial PRIVATE -O2)

find_package(Threads REQUIRED)
colltool_mpi_program(conformance conformance/without_api.cpp)
colltool_mpi_program(conformance_api conformance/with_api.cpp)
target_link_libraries(conformance PRIVATE conformance_cases conformance_trial Threads::Threads)
target_link_libraries(conformance_api PRIVATE conformance_cases conformance_trial Threads::Threads colltool)

colltool_test_module(fault_shim fault_shim.c)
colltool_test_module(fake_gpu fake_gpu.c)
target_include_directories(fake_gpu PRIVATE ${PROJECT_SOURCE_DIR}/libcore/src)
colltool_mpi_program(sessions sessions.c)

colltool_script_tests(gpu requests sessions faults neighbors nodes nonblocking one_node unharmed)
