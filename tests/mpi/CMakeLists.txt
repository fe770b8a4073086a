# Both programs run the cases of conformance/. The first knows only MPI; the second also has the C API.
file(GLOB cases CONFIGURE_DEPENDS conformance/*.cpp)
list(FILTER cases EXCLUDE REGEX "/(with|without)_api.cpp$")
add_library(conformance_cases OBJECT ${cases})
target_link_libraries(conformance_cases PUBLIC MPI::MPI_C colltool_mpi_headers)
set_target_properties(conformance_cases PROPERTIES UNITY_BUILD ON)

# The reference is worked out for every word of every message.
add_library(conformance_trial OBJECT trial/buffer.cpp trial/trial.cpp)
target_link_libraries(conformance_trial PUBLIC MPI::MPI_C colltool_mpi_headers)
target_compile_options(conformance_trial PRIVATE -O2)

find_package(Threads REQUIRED)
colltool_mpi_program(conformance conformance/without_api.cpp)
colltool_mpi_program(conformance_api conformance/with_api.cpp)
target_link_libraries(conformance PRIVATE conformance_cases conformance_trial Threads::Threads)
target_link_libraries(conformance_api PRIVATE conformance_cases conformance_trial Threads::Threads colltool)

add_library(fault_shim MODULE fault_shim.c)
target_link_libraries(fault_shim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(fault_shim PROPERTIES PREFIX "" C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

colltool_script_tests()
