colltool_layer(pset_run colltool_cli colltool_scheduler)
target_compile_options(colltool_pset_run PRIVATE $<$<CONFIG:Release>:-O1>)
