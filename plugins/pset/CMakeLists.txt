colltool_plugin(pset)
