# compare.py builds its own copies for each MPI; these keep the sources compiling.
foreach(name timing habits)
  add_executable(compare_${name} ${name}.c)
  target_link_libraries(compare_${name} PRIVATE MPI::MPI_C)
endforeach()
