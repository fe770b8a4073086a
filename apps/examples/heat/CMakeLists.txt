colltool_pset_example(heat)
