find_package(doctest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(TestMpi.cmake)

# Tests are compiled far more often than they run.
add_compile_options($<$<CONFIG:Release>:-O0>)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

add_library(colltool_test_main STATIC support/main.cpp)
target_link_libraries(colltool_test_main PUBLIC doctest::doctest)
target_include_directories(colltool_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(colltool_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS
                           COLLTOOL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# All that the tests with the label mpi need.
add_custom_target(mpi_tests)
add_dependencies(mpi_tests colltool_command pset-run)

# A library in test-bin for a test to preload or open. Further arguments are sources.
function(colltool_test_module name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(mpi_tests ${name})
endfunction()

colltool_test_module(fake_nodes support/fake_nodes.c)
target_link_libraries(fake_nodes PRIVATE colltool_mpi_headers_${test_ABI})

# Makes the *_test.cpp files of the current folder the doctest program <name>_test, which needs no launcher.
# Further arguments are what it links.
function(colltool_unit_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE colltool_test_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 LABELS unit)
endfunction()

# An MPI program for the launched tests, as mpicc would build it. Further arguments are sources.
function(colltool_mpi_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_mpi m)
  set_target_properties(${name} PROPERTIES COLLTOOL_OWN_MPI ON)
  add_dependencies(mpi_tests ${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
endfunction()

# Makes each test_*.py of the current folder a test; support/harness.py finds the build for them.
# Those that are named in the arguments, as in `nodes` for test_nodes.py, get the label mpi: they run on every MPI.
function(colltool_script_tests)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  foreach(script IN LISTS scripts)
    get_filename_component(name ${script} NAME_WE)
    string(REGEX REPLACE "^test_" "" name ${name})
    set(labels script)
    if(name IN_LIST ARGN)
      list(APPEND labels mpi)
    endif()
    set(name ${folder}.${name})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${script})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 LABELS "${labels}" WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;TEST_BUILD=${PROJECT_BINARY_DIR};TEST_MPIEXEC=${test_launcher};TEST_MPI=${COLLTOOL_TEST_MPI};TEST_ABI=${test_ABI};TEST_MPICC=${test_WRAPPER};TEST_MPI_LIBRARY=${test_LIBRARY}")
  endforeach()
endfunction()

colltool_add_subdirectories(.)
