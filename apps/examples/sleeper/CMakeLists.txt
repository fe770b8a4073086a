add_executable(colltool-sleeper sleeper.c)
target_link_libraries(colltool-sleeper PRIVATE colltool)
colltool_strict(colltool-sleeper)
install(TARGETS colltool-sleeper RUNTIME DESTINATION bin)
