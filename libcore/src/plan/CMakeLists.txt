colltool_layer(plan colltool_base)
