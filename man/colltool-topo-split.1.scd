colltool-topo-split(1)

# NAME

colltool topo-split - split ranks by hardware or network, for real or as a preview

# SYNOPSIS

*colltool topo-split* [*--hint* _HINT_] [*-n* _N_] [*--json*] [*--svg* _FILE_]

*colltool topo-split* [*--hint* _HINT_] [*--input* _MACHINE_] [*--cpus* _LISTS_] [*--ranks* _N_] [*--hosts* _HOSTLIST_] [_OPTION_...]

*colltool topo-split* *--list* [*--input* _MACHINE_] [*--json*]

# DESCRIPTION

Shows each rank's node, binding, group and new rank. For a rank that gets
MPI_COMM_NULL it shows the reason, and the launcher option that would mend it.
*colltool-split*(7) describes the hints.

Under a launcher, or with *-n*, it really splits MPI_COMM_WORLD. Typed alone it
previews this machine with one rank on each core. Any of *--input*, *--cpus*,
*--ranks* and *--hosts* asks for a preview, which needs no MPI; *-n* is then only
the rank count. All nodes of a preview are copies of one machine.

An unknown hint gives a warning and one group for each node.

# OPTIONS

*--hint* _HINT_
	What to split by. The default is *numa*.

*--list*
	Show the hints that the machine supports, with its devices and their CPUs.

*--json*
	Print JSON instead of the tree.

*--svg* _FILE_
	Also draw the machine, with ranks coloured by group. It shows the first 4
	nodes, or 512 where groups span nodes.

*--network* _FILE_
	Slurm's topology.conf. Without *--hosts*, a preview takes all its hosts.

*-h*, *--help*
	Show a summary of the options.

## Previews

*--input* _MACHINE_
	A file from *lstopo --of xml* (- for standard input), or a synthetic description
	such as 'pack:2 numa:2 core:8 pu:2'. The default is this machine. With lstopo's
	*--whole-io --disallowed* the file has all that a real split sees.

*--cpus* _LISTS_
	Each rank's CPUs by the operating system's numbers, with semicolons between
	ranks: '0;2;4-7,12'. With a larger rank count the lists repeat.

*--ranks* _N_
	The number of ranks on all hosts together. The default is as many as
	*--cpus* lists, or as fill the hosts.

*--hosts* _HOSTLIST_
	The nodes, in Slurm's notation: 'n[01-16],gpu1'. They get the ranks in even
	blocks, and a host that is listed twice gets two.

*--bind-to* _LEVEL_[:_N_]
	Bind each rank to the next one, or the next _N_, of *hwthread*, *core*,
	*l1cache*, *l2cache*, *l3cache*, *group*, *numa*, *die*, *package* or
	*machine*; *none* leaves ranks unbound. A preview's default is *core*. In a
	real split with *-n* the value goes to mpiexec.

*--map-by* _LEVEL_
	Deal a node's ranks in turn to each instance of a level, instead of filling
	one after the other. *node* deals them in turn to the hosts.

## Real splits

*-n* _N_
	Start _N_ ranks with the matching mpiexec. They are unbound unless
	*--bind-to* or the launcher binds them.

*--launcher* _PROGRAM_
	The launcher that *-n* starts. A real split uses the MPI of its launcher, as
	*colltool-nbc-bench*(1) does.

*--launcher-args* _ARGS_
	More arguments for it, in one word.

# JSON

*version*
	1.

*hint*, *preview*
	The hint, and whether this is a preview.

*groups*
	For each group, its old ranks in their new order.

*group_names*
	For each group, a text for people.

*null*
	For each rank with no group: *rank*, *reason*, and *remedy*, which may be null.

*ranks*
	For each rank: *rank*, *node*, *cpus* (as in "0,4-7"), *group* (an index into
	*groups*, or null) and *new_rank*.

With *--list* there are *version* and *hints*, whose entries have *hint*,
*meaning*, *strategy* and *cpus*, which is null unless the hint names one thing.

# LIMITS

A preview has at most 4,194,304 ranks, a hostlist 1,048,576 names, a synthetic
machine 8,192 CPUs, and an XML file 64 MiB.

# EXIT STATUS

0 if the split was shown, even when ranks got no group; 1 for a bad file, CPU list
or hostlist; 2 for bad usage.

# EXAMPLES

See what a job script's bindings give:

```
srun --cpu-bind=cores colltool topo-split --hint l3cache
```

Plan four ranks for the GPUs of another machine:

```
ssh gpu1 lstopo --whole-io --disallowed --of xml > gpu1.xml
colltool topo-split --input gpu1.xml --hint nearest:gpu \\
    --ranks 4 --map-by package --svg gpu1.svg
```

See which nodes of an allocation share a leaf switch:

```
colltool topo-split --hint switch_level:1 --hosts "$SLURM_JOB_NODELIST"
```

# SEE ALSO

*colltool-split*(7), *colltool*(1), *lstopo*(1), *hwloc-calc*(1)
