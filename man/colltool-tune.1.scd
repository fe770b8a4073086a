colltool-tune(1)

# NAME

colltool-tune - find the fastest algorithms on this machine, and write them as rules

# SYNOPSIS

*colltool tune* *-n* _N_ *-o* _FILE_ [_options_]++
*mpiexec* *-n* _N_ *colltool tune* *-o* _FILE_ [_options_]

# DESCRIPTION

Times every algorithm that can serve these ranks, *native* included, and writes
rules for the cases in which one beats the defaults. It ends with a table of the
gain over the defaults and over the host MPI, from a fresh measurement of what
the file chooses. A rule that loses to the defaults in that measurement is dropped
from the file, and listed. Run it on a quiet machine, with the placement of your jobs.
The defaults are what applies without the output file, the site's rules included.

On several nodes it first tunes the steps that *hier* takes within and between them; see LEVELS.

It measures the MPI of its launcher, as *colltool-nbc-bench*(1) does.

Each rule holds only for the numbers of ranks and nodes that were measured, and
for the same answer to whether ranks outnumber cores. The file records the
processor, so that using it on another draws a notice.

Where programs cannot run under colltool, *--host-rules* tunes the MPI itself; see HOST RULES.

# OPTIONS

*-n* _N_
	Start _N_ ranks, at least two, bound to cores if there are enough.

*--launcher* _PROGRAM_, *--launcher-args* _ARGS_
	The launcher that *-n* starts, and more arguments for it.

*-o*, *--output* _FILE_
	The rules file to write, or to add to. It is YAML, except with *--host-rules*.

*--host-rules*
	Time the host MPI's own algorithms, and write its own kind of file.

*--from* _REPORT_
	Tune only the collectives, rank counts and sizes in this file of
	*colltool run --report=*_REPORT_, each in the form that was called most.
	Calls on more ranks than were started are left out, with a notice. The
	options below narrow it further. Nine tenths of the time go by each row's share of
	the run, without waiting. The file may have up to 64M. If it names
	another MPI than the launcher's, nothing is measured.

*-c*, *--coll* _LIST_
	Tune only these collectives, separated by commas. Rules hold for all three
	forms; *iallreduce* or *allreduce_init* makes that form the one to time.

*--ranks* _LIST_
	Communicator sizes, such as *2,4,8*. Each uses the lowest ranks while the
	others sleep. The default is all ranks.

*--bytes* _RANGE_
	Tune only these message sizes, such as *4K..1M* or *..64K*. Collectives whose
	rules see no size are then left out, unless *--coll* names them. With no upper
	end, 4M is the largest size measured. No buffer exceeds 64M, which lowers that
	size on many ranks. The last choice also holds above it, up to the next rule.

*--time* _SECONDS_
	The budget; 60 by default. Sizes that it does not reach keep their choice,
	and are counted in the closing lines. The smallest size of each collective
	and of one step of a level is measured in any case, so a tiny budget is overrun.

*--rules* _FILE_
	Start from these rules instead of those in the output file. Where nothing
	beats them, they go into the output file.

*--mca* _NAME_ _VALUE_
	A setting; see *colltool*(7). *disable*, *check*, *verify* and *timeout* would
	distort the times, and are refused.

*--json*
	Print an object with *version* (1), *file*, the numbers of *rules* and of
	*skipped* sizes, the geometric means *over_defaults* and *over_native*, and
	*cases*. Each case has *collective*, *ranks*, *bytes* (0 where rules see no
	size), *component*, *algorithm*, *parameters*, *is_default*, *us*
	(microseconds), *over_defaults* and *over_native*, which is null where the host
	MPI gives a wrong result. *dropped* has such a case for each choice that lost, with
	the *range* of sizes that went back to the defaults. *mpi* names the MPI measured.
	*levels* and *dropped_levels* are the same for steps. Their cases have no *over_native*, but *level*,
	and *within*: the keys from *collective* to *parameters* of the call that was timed.
	With *--host-rules*, *variables* maps the names of those to set to their values, and *rules*
	counts the new ones.

# METHOD

Calls are timed and checked as by *colltool-nbc-bench*(1), with sums of doubles
and root 0, at sizes a factor of 4 apart. A range that holds no whole number of
doubles takes floats or bytes. At each size:

. All algorithms take turns, and clear losers drop out. If time is too short for all, the three best
  of the size below start, and the others in rotation.
. The parameters of those within a factor of 3 are varied one at a time, the fastest first, and
  then the winner's again.
. The winner replaces the current choice only if, measured afresh, it saves 5%
  and wins more rounds than chance explains. A close match gets more rounds.
. The default is preferred to a winner that does not beat it in the same way.

If the current choice or the default cannot serve the timed call, what serves in its place is timed.

Where the choice changes between two sizes, bisection finds the cross-over.

Last, each measured size is timed again against the defaults. Where the choice is
slower, be it new or from a rule that was in the file, the defaults get its sizes
back, up to the measured sizes on either side.

Rules see no size for gatherv, scatterv, alltoallv, alltoallw and the neighborhood collectives. Each of these
gets the one choice with the best geometric mean over 64, 4K and 256K bytes.

Only the time from start to end counts, not overlap. A rule that chooses *native*
also takes the nonblocking form away from colltool's progress thread.

# LEVELS

Each rank plans the calls to be tuned with every algorithm that has levels. For the steps in those plans, the same
search finds rules of the levels *inter_node* and *intra_node*, in about a third of the time. Then *hier*
competes with its tuned levels. A step on all ranks is not tuned, so one node, or one rank on each, usually has none.

A step's choice is timed inside a whole call, where all groups run at once and share the network. It must save
5% of that call. Only sizes that the plans have are measured. Groups that take the step in one call, such as
nodes with different numbers of ranks, get one choice, and a rule each.

A level's rule holds for every call with that step, also for calls that were not tuned. So each step is tuned
once: on the largest communicator that has it, and inside a call that the rules already give to *hier*, if there is one. The
choice is dropped if that call is then slower than with the step's default, or another such call is 5% slower.
With *--bytes*, a step whose rules see no size is left out, unless the call's see none either.

# ADDING TO A FILE

Only the collectives, ranks and sizes whose choice changes are touched. New rules
go before yours, and so override them there. Your rules, comments and layout stay,
and *origin* is brought up to date. Only a rule of the kind that tune writes (one
line, one collective, one number of *ranks*, and *oversubscribed*) may be narrowed
or removed. UTF-16 becomes UTF-8.

The file is replaced in one step at the end, under a lock, so an interrupted run leaves it
as it was, and two runs lose nothing of each other's. It is refused before anything is measured if it is invalid, not YAML,
tuned on another processor, or has its list of rules in brackets.

# HOST RULES

*--host-rules* works with MPICH and Open MPI from version 4 on. It forces each of their
algorithms for blocking calls through MPI_T, and searches and checks as above. The
defaults are the host's own choices, without any file that it was given. The run ends
with the environment variables that make the host obey the result.

Calls that were not measured keep the host's choice. So do sizes above the largest
measured, and all nonblocking and persistent calls. An algorithm that gives a wrong result
at one size is named at none. Gather, scatter, the scans and Open MPI's allgatherv get one
choice for all sizes, like the collectives above, and only if it is not clearly slower at
64, 4K, 256K or the largest size. A collective for which a variable already forces an
algorithm is left out, with a notice.

A later run adds to the file: it replaces the choices for the calls that it measures. A
file that is invalid, or whose comments would be lost, is refused before anything is
measured. *--rules* does not apply.

## MPICH

The file is the library's own built-in tree, with branches added for the measured ranks,
ranks per node and sizes. These keep their old branches: reduce and allreduce with a user's
operation, reduce-scatters with unequal blocks or an operation that does not commute, and
alltoalls in place. What was measured with one rank on each node also holds among as many
node leaders of a larger communicator. Write the file anew for each version of MPICH.

MPICH's device serves some collectives before it looks at that file; see *colltool-mpich*(5).
If one of those is tuned, a second file appears beside the first, such as _mpich.ch4.json_
beside _mpich.json_. It is the device's own tree, and hands over just the tuned calls. So
leave *MPIR_CVAR_DEVICE_COLLECTIVES* as it was.

A forced call skips the trees, so the search adds 50 ns to its time. The *tree_type* of an
algorithm is not varied. With 4.1 to 4.3, only algorithms that 4.0 also has take part.

## Open MPI

The file is for the component *tuned*, and leaves all other calls to the built-in choice.
Its rules see only ranks and size: they hold for any placement of that many ranks, any
operation and any datatypes. So these do not take part:

- algorithms that are wrong for an operation that does not commute: the rings of allreduce
  and reduce_scatter, reduce_scatter's recursive_halving, and reduce's chain, pipeline,
  binary and binomial;
- those that fail if ranks describe a message by different datatypes: bcast in segments, its
  split_binary_tree and scatter_allgathers, and allgather's sparbit.

Another component may come before *tuned*, as HAN does from 5.0 on where a communicator has
several nodes and several ranks on some. Its collectives are left out, and a notice names
the variable that turns it off.

# EXIT STATUS

0 on success, 1 for a bad file or a wrong result, 2 for bad usage.

# EXAMPLES

Tune for two communicator sizes, and use the result:

```
colltool tune -n 16 --ranks 4,16 -o tuned.yaml
colltool run -n 16 --rules tuned.yaml -- ./app
```

Spend the time on what one program calls:

```
colltool run -n 16 --report=report.json -- ./app
colltool tune -n 16 --from report.json -o app.yaml
```

Tune the MPI itself, for jobs that run without colltool:

```
colltool tune -n 16 --ranks 4,16 --host-rules -o mpich.json
```

# SEE ALSO

*colltool*(7), *colltool-mpich*(5), *colltool-nbc-bench*(1), *colltool-rules*(5), *colltool-run*(1)
