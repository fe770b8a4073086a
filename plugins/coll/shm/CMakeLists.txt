colltool_plugin(shm)
