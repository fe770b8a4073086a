colltool-plugins(1)

# NAME

colltool-plugins - list the plugins found, and all that they offer

# SYNOPSIS

*colltool plugins* [*--json*]

# DESCRIPTION

Lists the folders searched; each collective component, split strategy, PSet model and scheduling policy with its
file; and each algorithm with its parameters (default and range) and preconditions. No MPI is started.

Every file that ends in _.so_ is loaded, in the order of names: first from the folders of
*COLLTOOL_PLUGIN_PATH*, which are separated by colons, then from _lib/colltool/plugins_ under colltool's prefix.
Empty and relative entries are skipped, so the current folder is never searched.

A file that cannot be used gets a warning that names it and the cause, and the others still load. The causes are:
it is no shared object or needs a missing symbol, it does not export *colltool_plugin_v1*, it needs a newer ABI,
its *init* fails, its description is faulty, or it offers a name that an earlier file has taken.

# OPTIONS

*--json*
	Print one object instead: *version* (1), *search_path*, *components*, *split_strategies*, *pset_models*,
	*policies* and *problems* (the warnings). Each offer has *name*, *summary* and *file*. A component also has
	*algorithms*, each with *collective*, *name*, *summary*, *form* (*planner* or *direct*), *preconditions*
	and *parameters*; each of those has *name*, *summary*, *default*, *min* and *max*.

*-h*, *--help*
	Print a summary.

# EXIT STATUS

0, also when files were skipped; 2 for bad usage.

# EXAMPLES

```
COLLTOOL_PLUGIN_PATH=$HOME/my-plugins colltool plugins
```

# SEE ALSO

*colltool-plugin*(3), *colltool-algorithms*(7), *colltool-plan*(1)
