colltool_unit_test(tune colltool_tune $<TARGET_OBJECTS:colltool_ranks_${test_ABI}> colltool_ranks_${test_ABI})
add_dependencies(tune_test colltool_plugins)
