colltool_layer(mpich colltool_rules)
