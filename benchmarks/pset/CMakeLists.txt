add_executable(pset_costs costs.c)
target_link_libraries(pset_costs PRIVATE colltool)
