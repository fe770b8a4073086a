colltool_unit_test(datatypes colltool_mpi_${test_ABI} test_mpi)

# Must compile against the header of an MPI without Fortran.
add_library(without_fortran OBJECT ${PROJECT_SOURCE_DIR}/libcore/src/mpi/predefined.cpp)
target_link_libraries(without_fortran PRIVATE colltool_mpi_${test_ABI})
target_compile_options(without_fortran PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/without_fortran.h)
