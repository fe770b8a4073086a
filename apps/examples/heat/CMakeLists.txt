add_executable(colltool-heat heat.c)
target_link_libraries(colltool-heat PRIVATE colltool)
colltool_strict(colltool-heat)
install(TARGETS colltool-heat RUNTIME DESTINATION bin)
