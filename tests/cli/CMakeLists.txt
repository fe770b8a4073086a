if(NOT COLLTOOL_FOR_OPEN_MPI)
  add_library(twin_mpi MODULE twin_mpi.c)
  target_link_libraries(twin_mpi PRIVATE MPI::MPI_C)
  target_link_options(twin_mpi PRIVATE LINKER:--no-as-needed)
  set_target_properties(twin_mpi PROPERTIES PREFIX "" C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()
colltool_script_tests()
