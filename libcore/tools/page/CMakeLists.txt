colltool_layer(page colltool_base)
