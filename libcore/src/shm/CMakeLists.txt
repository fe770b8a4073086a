colltool_layer(shm colltool_base rt)
