colltool_add_subdirectories(src)
install(DIRECTORY include/ DESTINATION include)
