# Their short names could clash with the targets of a project that fetches this one.
if(PROJECT_IS_TOP_LEVEL)
  colltool_add_subdirectories(.)
endif()
