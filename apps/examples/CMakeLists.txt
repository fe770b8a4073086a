colltool_add_subdirectories(.)
