colltool_layer(api colltool_mpi $<TARGET_NAME_IF_EXISTS:colltool_verify>)
