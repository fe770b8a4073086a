colltool_layer(api colltool_mpi)
