colltool-run(1)

# NAME

colltool run - run an MPI program with its collectives served by colltool

# SYNOPSIS

*colltool run* *-n* _N_ [_OPTION_...] *--* _PROGRAM_ [_ARGUMENT_...]

*mpiexec* ... *colltool run* [_OPTION_...] *--* _PROGRAM_ [_ARGUMENT_...]

# DESCRIPTION

Puts colltool's preload first in *LD_PRELOAD*, keeping what is there, and becomes
the program. The program must link its MPI dynamically, and every rank of the job
must run under colltool. *colltool*(7) says which calls are served.

# OPTIONS

*-n* _N_
	Start _N_ ranks with the launcher that belongs to the program's MPI.

*--launcher* _PROGRAM_, *--launcher-args* _ARGS_
	Another launcher for *-n*, and more arguments for it, in one word.

*--rules* _FILE_
	Choose algorithms by this file; see *colltool-rules*(5).

*--mca* _NAME_ _VALUE_
	Give a setting; see *colltool*(7).

*--report*, *--report*=_FILE_
	When MPI ends, say where the time in collectives went: on standard error, or as JSON. See
	*colltool-report*(1). In the name, *%j* is the batch job's id (outside a job, as *%p*), *%p* the
	writer's process id, and *%%* a percent sign. Each group of spawned processes has a report of
	its own, with *.spawned-*_ID_ before the extension. A rank that calls MPI_Abort reports its own calls; so that
	not all do at once, it first waits a quarter of a second for each binary digit of its rank.

*--learn*, *--learn*=_FILE_
	Try other algorithms on the program's calls, and keep the fastest; see LEARNING.

*--reproducible*
	Make floating-point sums exact; see EXACT SUMS.

*--check*
	Compare each collective's kind, root, operation, datatype and sizes across the
	ranks. If they disagree, rank 0 names them instead of hanging. A blocking call then
	fails on all ranks. A nonblocking one has begun by then, so the job ends, once rank
	0 tests or waits for it or makes a blocking call on that communicator.

*--timeout* _SECONDS_
	As *--check*, and end the job when a blocking collective, a blocking collective call of MPI-IO, or a Wait or
	Waitall for a nonblocking collective, has lasted this long. The message names the ranks that have not
	arrived, or says that all have.

*--verify*
	Also run each collective that colltool serves through the host MPI, on
	copies, and fail with MPI_ERR_INTERN if the results differ. Floating-point sums
	and products may differ by rounding and underflow. A user's operation draws only a warning,
	since colltool cannot know whether it rounds. The host may be the one at fault, and the
	message says so: MPICH 4.0.2 gets MPI_MIN and MPI_MAX of large unsigned values wrong.

The last three slow every collective down, so they are for finding faults, not for
production. At the end, *--check* and *--verify* say how many calls they looked at.
Making a communicator is not looked at. Persistent requests are only checked, and only when they are made.
Nonblocking calls with a user's operation are not verified, nor are neighborhood collectives on a grid with a periodic
dimension of 1 or 2 ranks, where MPIs differ.

# LEARNING

A kind of call is a collective, its form, its communicator and a band of sizes: up to 64 bytes, and then a factor of 2
each, up to 64M. After 32 calls of a kind, up to 10 algorithms take turns on it, *native* among them. For a communicator
or persistent request that is one of more than 32 from its parent, that takes 1,024 calls. No call is made twice.

A call's time counts from the last rank's arrival, so a late rank decides nothing. Losers drop out after each of four
rounds, which take at most 270 calls together. The choice changes only for an algorithm that is at least 8% faster, by
more than chance explains. After that the call costs what a rule's does.

Calls that your rules file, a setting or _FILE_ decides are left as they are. The site's rules and the defaults can be
overruled. With *--report*, each row that had trials gives its gain over the host MPI.

_FILE_ is a YAML rules file (*colltool-rules*(5)), and need not exist. It is read at the start, and gets a rule for
each changed choice when MPI ends. A rule holds for all three forms, on that number of ranks and nodes. Delete a rule
to have it learned again. The file is replaced in one step, under a lock, so a kill or a second job loses nothing of
it. One from another processor or MPI is neither used nor changed. If it cannot be written, the new rules are printed.
*--verify* distorts the times, so nothing is written under it.

Limits:

- While algorithms take turns, the same floating-point sum may round differently from call to call, and so from run
  to run. All ranks still get the same bits. *--reproducible* ends that.
- The blocking call that follows a round may wait for the other ranks, as MPI allows. A program that counts on
  a bcast or reduce not to wait may hang.
- Nonblocking calls across nodes are learned only if their communicator also has blocking calls. Persistent requests
  are learned only on one node, and not for gather, scatter and allgather.
- Parameters, the levels within *hier*, and communicators that reach outside MPI_COMM_WORLD or were attached by the
  program are not learned. *colltool-tune*(1) tries parameters.
- Ranks that give different sizes to one call may hang, as they may on the host MPI. So may a program that goes on
  after a call that was invalid on only some of its ranks.
- The first round gives each algorithm three calls, however slow it is.

# EXACT SUMS

With *--reproducible*, MPI_SUM of float, double, long double and their complex types is exact and rounded once, to the
nearest, in reduce, allreduce, both reduce-scatters and both scans, in all three forms. The result then depends on no
algorithm, placement, order of ranks or host MPI. What the program adds up by itself still depends on how its work is
divided; *colltool-rtop*(3) covers that too.

The summands, or long accumulators for them, travel by another collective, which the report names. A long vector costs
most: an accumulator has 12 times the bytes of a float, 35 of a double, and about 260 of a long double. A nonblocking
or persistent call holds that many copies of its vector, or one for each rank if that is less. A persistent one that is
left to the host MPI also takes one of its communicators.

A sum that cannot be made exact draws a warning: one on an intercommunicator, or on one that reaches outside the job,
or of a rarer type such as MPI_REAL16. Products and a user's operations are left as they are. *--verify* skips exact
sums.

# EXAMPLES

```
colltool run -n 2 --report -- ./app
colltool run -n 64 --learn=app.yaml --report=run-%j.json -- ./app
mpiexec -n 64 colltool run --rules tuned.yaml -- ./app input.dat
colltool run -n 8 --timeout 60 -- python solver.py
```

# SEE ALSO

*colltool*(1), *colltool-report*(1), *colltool-doctor*(1), *colltool*(7), *colltool-deployment*(7)
