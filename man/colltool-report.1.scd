colltool-report(1)

# NAME

colltool report - show where a run's time in collectives went

# SYNOPSIS

*colltool report* _FILE_ [_OTHER_] [*--html* _OUT_] [*--json*]

# DESCRIPTION

Shows a file of *colltool run --report=*_FILE_, from this release or an earlier one, or two side by side. *-* is
standard input. A file may have up to 64M. For a before and after, make the first with *--mca disable all*.

# OPTIONS

*--html* _OUT_
	Also write one self-contained page: time by collective and size, waiting by rank, and call sites.

*--json*
	Print JSON instead of tables.

# READING A REPORT

It opens with a verdict: the time in collectives, how much of it any library could save, and what to try next. Then
come the totals of each collective, and a row for each collective, communicator size, size range, component and
algorithm, the costliest first. A note gives the reason for each row that is left to *native*, or not served by the
rules' first choice. Calls on one rank do not count as served.

*Waiting* is the part of a call before its last rank has arrived. No library can shorten it; balance the work before
that call. A rank counts as last if another waited a microsecond or more for it. For a call that colltool never serves,
such as one on an intercommunicator, the split is not known. On several nodes, the split of a call that ranks may leave
early, such as a bcast, rests on the nodes' clocks. What their drift over the run could explain is left unsplit.

The time of a nonblocking or persistent call is that of its start and of the Test and Wait calls on it. MPI-IO's
blocking collective calls have rows too; its nonblocking ones are not timed.

A call site has a file and line if the code was built with *-g*, and otherwise a function or an offset. They are read
by elfutils' _libdw_ on the node of rank 0; without it, there are only offsets. In Python the site lies in mpi4py.

# THE FILE

*version*
	1. Later releases only add keys.

*program*, *mpi*, *hosts*, *date*, *job_id*
	The executable, the host MPI's version text, the nodes' names, the date in UTC, and the batch system's id if any.

*ranks*, *seconds*
	The size of the job, and the mean time from MPI_Init to MPI_Finalize.

*aborted_by*
	Null, or the rank that called MPI_Abort. The report then has its calls alone, and no waiting.

*verdict*
	A list of sentences, whose wording may change.

*calls*, *file_calls*
	The rows of collectives, and of MPI-IO.

*totals*
	For each *collective*: its *count*, and its *share* and *wait_share* of the run.

*by_rank*
	Lists with an entry for each rank: its *seconds* in collectives, its *wait_seconds*, the *late_seconds* for which
	it kept others waiting, and its *times_last*.

*learn*, *gain*, *saved_seconds*
	Whether *--learn* was on. Over the rows that have a *gain*: how many times as fast they ran as on the host MPI,
	and the time that this saved, as estimated from the trials. Both are null if no row has one.

A row has these keys:

*collective*
	In lower case: *allreduce*, *iallreduce*, or *allreduce_init* for the starts of a persistent request.

*ranks*, *component*, *algorithm*, *reason*
	The algorithm is empty for *native*.

*min_bytes*, *max_bytes*
	The smallest and largest message size seen, as rules count it. Where rules see no size, as in alltoallv, it is
	the largest block of any rank.

*count*, *bytes*
	Calls, each counted once however many ranks take part, and the sum of their sizes.

*min_seconds*, *mean_seconds*, *max_seconds*, *share*
	Time inside these calls, waiting included, over the ranks that made them, and its fraction of the run.

*wait_seconds*, *unsplit_seconds*
	The parts of *mean_seconds* that were waiting, and that could not be split.

*late_ranks*, *late_counts*
	The ranks of MPI_COMM_WORLD that were most often last, and how often.

*sites*
	Up to 32, the costliest first: *function*, *file* and *line* where known, *object* and *offset*, the *count* of
	the rank that called there most, and mean *seconds* and *wait_seconds*.

*gain*, *usual_seconds*
	Null, or the host MPI's time over this algorithm's, and the latter for one call. Both are medians from the trials
	of *--learn*, without waiting.

For two reports, *--json* prints *version* (1), *verdict*, *seconds* and *calls*. Each entry has *collective*, *ranks*,
*min_bytes*, *max_bytes*, pairs for *count*, *seconds* and *wait_seconds*, and the second's *speedup* for one call, or
null. That leaves waiting out if both reports know it.

# EXIT STATUS

0 on success, 1 for a bad file, 2 for bad usage.

# EXAMPLES

```
colltool run -n 64 --mca disable all --report=host.json -- ./app
colltool run -n 64 --report=run.json -- ./app
colltool report host.json run.json --html both.html
```

# SEE ALSO

*colltool-run*(1), *colltool-tune*(1), *colltool-deployment*(7)
