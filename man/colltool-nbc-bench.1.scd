colltool-nbc-bench(1)

# NAME

colltool-nbc-bench - time collectives and their overlap, beside the host MPI

# SYNOPSIS

*colltool nbc-bench* *-n* _N_ [_options_]++
*mpiexec* *-n* _N_ *colltool nbc-bench* [_options_]

# DESCRIPTION

Times the host MPI and colltool in one launch, and checks the result of every
call. By default it measures the latency of all 22 blocking collectives and of
iallreduce, ialltoall and ibcast, and the overlap of those three. The neighborhood
collectives run on a ring.

# OPTIONS

A _LIST_ is separated by commas.

## Ranks

*-n* _N_
	Start _N_ ranks, at least two, bound to cores if there are enough.

*--launcher* _PROGRAM_, *--launcher-args* _ARGS_
	The launcher that *-n* starts, and more arguments for it. However the ranks were
	started, they load the MPI library that is installed with their launcher, and
	stop if it is not served. With a launcher that shows none, such as
	srun, they take the default MPI, and say so. An MPI
	library in LD_PRELOAD goes before both.

*--thread-multiple*
	Start MPI with MPI_THREAD_MULTIPLE, which slows most MPIs. The drivers
	*thread* and *grequest* need it across nodes. It is implied when *--driver*
	names one of them and the launcher's environment shows several nodes.

## Cases

*-c*, *--coll* _LIST_
	Calls such as *bcast*, *ibcast* and *bcast_init*, or the groups *all*,
	*blocking*, *nonblocking* and *persistent*. A host MPI before version 4 has
	no persistent calls, so their rows have no host time.

*-s*, *--sizes* _LIST_
	Bytes of the message, or of each rank's block, such as *8,4K,1M*. *8..1M*
	doubles from 8 to 1M. Sizes are rounded up to whole elements, and a buffer
	must stay under 2G. The default is *8,256,4K,64K,1M* for latency and *4M*
	for overlap, lowered where a buffer would exceed 64M.

*--types* _LIST_
	Of *uint8*, *int32*, *int64*, *float* and *double* (the default).

*--root* _RANK_
	The root of rooted collectives; 0 by default.

*--late-rank* _RANK_, *--late-us* _US_
	This rank enters each call late, by default by 1000 microseconds.

*--only* *latency*|*overlap*
	Leave the other measurement out.

*--time* _SECONDS_
	The time to spread over all cases; 15 by default. Each case gets at least 3
	rounds however long they take, and at most 40.

## Algorithms

*--component* _NAME_
	Force this component, which may be *native*.

*--algorithm* _LIST_
	Force each of these in turn, from any component unless one is given. *all*
	times every algorithm, and the rules' own choice. *colltool plugins* lists
	them. Collectives that have none of them are left out.

*--parameter* _LIST_
	Such as *radix=4,segment=64K*, for each forced algorithm that has them.

*--rules* _FILE_, *--mca* _NAME_ _VALUE_
	A rules file and settings, as for *colltool run*, except that an invalid
	file is an error.

An algorithm or driver that cannot serve a case is not timed. Its row says
"NOT RUN" and gives the reason, which may differ between a call's forms. If a
rule of yours chose it, the row times the next choice, and says why. A wrong result ends the run, except where the
host MPI is wrong from its first calls, as MPICH 4.0 is for some persistent
ones: that row then has no host time and no speed-up.

## Overlap

*--driver* _LIST_
	Of *auto*, *manual*, *thread* and *grequest*. By default overlap is measured
	for all four, and latency with the setting *progress*. With *grequest*, the
	request is completed by MPI_Test and MPI_Wait.

*--work* _LIST_
	*sleep*, as when waiting for a GPU or a disk, or *compute*; both by default.

*--work-us* _US_
	How long the work takes alone. The default is twice the host MPI's call, and
	at least 100 microseconds. Where the host MPI is wrong, colltool's call counts.

*--tests* _N_
	Test calls, spread evenly through the work; none by default.

## Output

*--csv*, *--json*
	Print this instead of tables.

*--html* _FILE_
	Also write one self-contained page with plots and the machine's description. More than four contenders
	are shown as a grid of their speeds over the host's, with the best at each size marked.

# METHOD

The contenders take turns in short rounds. Before each call the send data is
rewritten and the ranks line up by the host MPI; on one node with enough cores
they then start by the common clock. A sample is the time of the slowest rank,
and includes one reading of the clock. A figure is the median of the samples,
and "+-" is half the distance between their quartiles. Each turn starts with
an untimed call, and the making of a persistent request is not timed either.

A barrier has no result, so each turn starts with one that a rank enters late and
that no other may leave before it.

Reductions are sums. In the irregular collectives all blocks have one size.

For overlap, the call and the work are timed alone and together. All contenders
get the same amount of work.

```
overlap     = (call + work - both) / min(call, work), from 0 to 1
work slowed = time in the work during the call / work alone - 1
```

A slow call is easy to hide, so judge by _both_. Computing can hide a call only
if the progress thread has a core or hardware thread to spare.

# JSON AND CSV

The JSON object has *version* (1), *machine*, *root*, *tests*, *late_rank*,
*late_us*, and the lists *latency*, *speedups* and *overlap*. What was not given
or not measured is null. Keys that end in *\_us* are microseconds.

Every row of *latency* and *overlap*
	*collective*, *bytes*, *type*; *forced*; *driver*, which is "host" for the
	host MPI; the *component* and *algorithm* that served the call; *not_run*,
	the reason; and *passed_over*, why a rule's choice did not serve it.

Rows of *latency*
	*host_us*, *host_q1_us*, *host_q3_us*, *host_samples*; the same four for
	*colltool*; *speedup*; *host_not_run*, the reason.

Rows of *overlap*
	*work*, *call_us*, *work_us*, *both_us*; its parts *in_work_us* and
	*in_calls_us*; *overlap*, *work_slowdown*, *samples*.

*speedups*, one for each forced choice and driver
	*forced*, *driver*, *cases*, *geometric_mean*, *worst*.

*machine*, as rank 0 sees it
	*host_name*, *processor*, *system*, *mpi*, *colltool*, *date*, *ranks*,
	*nodes*, *oversubscribed*, *thread_multiple*; *start*, "clock" or "barrier";
	*bindings*, the CPUs of the first eight ranks; *settings*.

The CSV has the rows of both lists under the same names, and a first column
*measure* that tells them apart.

# EXIT STATUS

0 on success. 1 for a wrong result, a bad rules file, a case that does not fit the
ranks or the memory, or a forced choice that ran in no case. 2 for bad usage.

# EXAMPLES

See the gain, with plots:

	colltool nbc-bench -n 2 --html bench.html

Compare all algorithms of one collective:

	colltool nbc-bench -n 8 -c allreduce -s 8..4M --algorithm all

See whether test calls help a computing program:

	colltool nbc-bench -n 2 -c ibcast --only overlap --work compute --tests 8

# SEE ALSO

*colltool*(7), *colltool-run*(1), *colltool-tune*(1), *colltool-rules*(5)
