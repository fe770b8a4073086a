if(SIMGRID_FOUND)
  colltool_script_tests()
endif()
