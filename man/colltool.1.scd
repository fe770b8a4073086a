colltool(1)

# NAME

colltool - faster, visible and controllable MPI collectives

# SYNOPSIS

*colltool* _COMMAND_ [_OPTION_...]

*colltool* *--help* | *--version*

# COMMANDS

Each has *--help* with an example, and a page named like *colltool-run*(1).

*run*
	Run an MPI program with its collectives served by colltool.

*report*
	Show a stored report, or two side by side.

*doctor*
	Say whether a program will be served here, and what to do if not.

*nbc-bench*
	Measure latency and overlap beside the host MPI.

*tune*
	Measure every algorithm here, and write the best choices as rules.

*predict*
	Simulate the algorithms on a cluster, and rank them or write rules.

*rules-check*, *rules-dump*
	Check, explain and convert rules files.

*topo-split*
	Split ranks by hardware or network, for real or as a preview.

*plan*
	Print, count, draw and verify an algorithm's steps.

*pset-run*
	Run jobs that grow and shrink; the same as *pset-run*(1).

*plugins*
	List the plugins and what they offer.

*env*
	Print the lines for a job script or a modulefile.

*--version* gives the default MPI, and a line for each ABI that is served.

# CONVENTIONS

A command that needs ranks runs under any launcher, or starts the matching
*mpiexec* itself when given *-n*. Results go to standard output; diagnostics and
progress bars go to standard error. Colour goes only to a terminal, and never
under *NO_COLOR*. Sizes take the units K, M and G, which are powers of 1024.

# EXIT STATUS

0 for success, 1 for bad input or a failed check, 2 for bad usage. *run* and
*pset-run* pass on the program's own.

# SEE ALSO

*colltool*(7) for what is served and for all settings, *colltool*(3),
*colltool-rules*(5), *colltool-mpich*(5), *colltool-algorithms*(7), *colltool-hier*(7),
*colltool-deployment*(7)
