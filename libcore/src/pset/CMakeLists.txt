colltool_layer(pset colltool_api)
