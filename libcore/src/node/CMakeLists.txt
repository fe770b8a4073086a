colltool_layer(node colltool_base rt)
