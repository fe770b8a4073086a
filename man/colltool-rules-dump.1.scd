colltool-rules-dump(1)

# NAME

colltool-rules-dump - show, explain or convert rules

# SYNOPSIS

*colltool rules-dump* [_FILE_] [_OPTION_...]

*colltool rules-dump* [_FILE_] *--explain* *--coll* _C_ *--ranks* _N_ *--bytes* _B_ [_OPTION_...]

*colltool rules-dump* _FILE_ *--to* _FORMAT_ [*--target* _TARGET_] [*-o* _OUTPUT_]

# DESCRIPTION

Prints the rules of _FILE_ (*-* is standard input) as a table, with names and with the ranges in which each
rule really decides. For Open MPI's formats a column shows what colltool runs. Without a _FILE_ it prints all
rules that a job with the same settings would obey, by precedence. Diagnostics go to standard error, as in
*colltool-rules-check*(1). No MPI is started.

For a file of MPICH's (see *colltool-mpich*(5)), the table has each algorithm with the calls that really reach it.

# OPTIONS

*--format* *han*|*tuned*|*tuned-json*|*yaml*|*mpich-json*
	The format of _FILE_, if its content does not tell.

*--target* *colltool*|*ompi-4.1*|*ompi-5.0*|*ompi-6*|*mpich-4.0*|*mpich-5.0*
	Whose reading to show. With *--to*: who is to read the result; _FILE_ is then read as colltool reads it.

*--mca* _NAME_ _VALUE_
	A setting, as for *colltool run*. The environment's settings count too.

*--json*
	Print JSON; see below.

*-h*, *--help*
	Print a summary.

## Explaining a call

*--explain*
	Print the winning rule and its line, what the two sizes mean for this collective and level, and the chain
	of fallbacks, with the reason for each choice that is skipped. Shared memory is taken to be available.

	If the algorithm that runs has levels, as those of *hier* do, its steps follow; see STEPS.

	For a file of MPICH's, print the keys that the call passes. It is taken to have doubles, a built-in operation,
	two buffers, one thread, and ranks placed in blocks; the algorithms for calls that differ in these are listed too.

*--coll* _C_
	The collective, by name or id. In MPICH's files, a name such as *ibcast* has rules of its own.

*--level* _L_
	*intra_node*, *inter_node* or *global_communicator* (the default), or 0 to 2.

*--ranks* _N_
	The configuration size: ranks on the node, nodes, or all ranks, by level.

*--bytes* _B_
	The message size as colltool counts it, such as 8 or 64K, also for a tuned file. Where that is always 0,
	this is the size of a block, on which the steps may depend; by default 8.

*--nodes* _N_, *--ranks-per-node* _N_
	The nodes that the communicator spans, and its ranks on the fullest. Either follows from the other. By
	default all ranks are on one node. The levels *intra_node* and *inter_node* need neither: there *--ranks*
	says it all.

*--caches* _N_, *--packages* _N_
	The last-level caches and the packages that the ranks on one node span; by default 1. The choice of
	*shm* depends on them.

*--oversubscribed*
	There are more ranks than cores.

## Converting

*--to* *table*|*han*|*tuned*|*tuned-json*|*yaml*
	Write the rules in that format, sorted, with right counts and with comments. Each thing that is lost gets
	a warning with the code *lost*. Rules that the target would pass over, or could not serve safely, get the
	warnings of *colltool-rules-check*(1). The original's comments are not kept.

*-o*, *--output* _OUTPUT_
	Write to this file, which is replaced only on success, instead of standard output.

YAML converts from and to all formats, and the two tuned formats into each other. A HAN file chooses components
and a tuned file algorithms, so a conversion between those is refused. So is one that would keep no rule, and
one into a format that the target does not read. MPICH's files do not convert.

Where one side counts all ranks' blocks and the other one block, sizes are converted for the smallest
communicator of the rule's range, or 2 ranks.

# STEPS

*--explain* plans the call, and lists each collective that some rank calls on a level: its ranks, nodes and
message size, how many times a rank calls it at most, and its choices up to the one that runs,
with one fallback if that has a condition. Equal steps are listed once.

The call is taken to have root 0, equal blocks and an operation on doubles that commutes. Ranks lie in blocks. With
*--ranks-per-node* alone, all nodes but the last are full; otherwise the first is, and the others share the rest evenly.
Switches and the setting *levels* do not count. Of many ranks, only some are planned: those of the first, the second
and the last node, and of one node of each size. Beyond 1,048,576 ranks or a message of 1T, a notice takes the place of the steps.

# JSON

The table becomes *version* (1) and *sources*. Each source has *kind* (*file*, *setting*, *learned*, *site* or *defaults*),
*name*, *format* and *rules*, one for each collective and level. Each rule has *line*, *dead*, and the keys of a YAML
rule, with ranges as *[min, max]* and *null* for no maximum. A setting's *format* and *line* are *null*. For the target colltool, *runs* is the choice in colltool's names.

An explanation has *version* (1), and *component*, *algorithm*, *parameters*, *origin*, *line* (or *null*) and
*refusal* (or "") for the first choice, in the target's names. *chain* lists all choices with those same keys;
the first with no refusal runs, unless the call's operation or datatype rules it out. *rule* is the file's winning
rule as written, with *component*, *algorithm*, *parameters* and *line*, or *null*. *message_size* and *configuration_size* say what these mean.

*levels* lists the steps, and is *null* if they could not be planned. Each has *level*, *collective*, *ranks*, *nodes*,
*ranks_per_node*, *bytes* and *times*, its own *chain* and *rule*, and the keys of the first choice with no refusal.

For a file of MPICH's, the source has the *variable* that takes it. A rule has *component* (*mpich*), *algorithm*,
*parameters*, *line*, *collective*, the *keys* above it, and its *conditions* in words. An explanation is the winning
rule, with *version* and a list of *others*; where a device's file has none, *component* is *default*.

# EXIT STATUS

0 on success, 1 for an invalid file or a refused conversion, 2 for bad usage.

# EXAMPLES

```
colltool rules-dump han.rules
colltool rules-dump han.rules --explain --coll bcast --ranks 64 --nodes 4 --bytes 8K
colltool rules-dump site.yaml --to han --target ompi-5.0 -o han.rules
```

# SEE ALSO

*colltool-rules-check*(1), *colltool-rules*(5), *colltool-mpich*(5)
