colltool-env(1)

# NAME

colltool-env - print the lines that put colltool into a job script or modulefile

# SYNOPSIS

*colltool env* [*--format* _FORMAT_|*--json*] [*--no-preload*] [*--rules* _FILE_] [*--mca* _NAME_ _VALUE_]...

# DESCRIPTION

Prints commands that put this installation first in *PATH*, *MANPATH* and *PKG_CONFIG_PATH* (unless it is in
_/usr_), and its preload first in *LD_PRELOAD*. Every MPI program started afterwards runs as under
*colltool run*. The preload does nothing in other programs. The lines also put two options first
in *ASAN_OPTIONS*, without which the address sanitizer refuses a preload or may crash; add to that variable rather than
replacing it.

The lines depend only on the options and on where colltool lies, and keep what those variables hold when they
are run. If colltool's path has a space, they also extend *LD_LIBRARY_PATH*.

# OPTIONS

*--format* *sh*|*csh*|*modulefile*
	For sh, bash and zsh (the default); for csh and tcsh; or a whole Tcl modulefile, which Environment Modules
	and Lmod both read.

*--no-preload*
	Leave *LD_PRELOAD* and *ASAN_OPTIONS* alone, so that users choose with *colltool run*.

*--rules* _FILE_, *--mca* _NAME_ _VALUE_
	Also set these, as for *colltool-run*(1). An unknown setting is refused, and a rules file that cannot be
	read yet draws a warning.

*--json*
	Print one object instead: *version* (1), *prepend* and *set*. The last two map variables to values.

*-h*, *--help*
	Print a summary.

# EXIT STATUS

0 on success, 1 if a path or value cannot be expressed, 2 for bad usage.

# EXAMPLES

```
eval "$(colltool env --rules tuned.yaml)"
eval "`colltool env --format csh`"
colltool env --format modulefile --no-preload > modulefiles/colltool
```

# SEE ALSO

*colltool-run*(1), *colltool-deployment*(7), *colltool*(7)
