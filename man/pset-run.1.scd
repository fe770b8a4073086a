pset-run(1)

# NAME

pset-run - run MPI jobs that grow and shrink

# SYNOPSIS

*pset-run* *-n* _N_ [_OPTION_...] *--* _PROGRAM_ [_ARGUMENT_...]

*pset-run* *--jobs* _FILE_ [_OPTION_...]

*pset-run status* [*--json*] [_JOB_]

*pset-run resize* _JOB_ _SIZE_

*colltool pset-run* takes the same words.

# DESCRIPTION

*pset-run* starts programs written for *dyn_psets*(3) with the launcher of their
own MPI, and decides their sizes while they run: by models, by a list, or on
command. Each decision is logged to standard error with its reason. The jobs
use colltool's collectives at every size: each process starts through
*colltool-run*(1), so colltool must have the same path on all hosts.

Standard input, output and error are the launcher's. With several jobs, none
gets input.

# OPTIONS

## One job

*-n* _N_
	Start with _N_ ranks.

*--max* _N_
	The largest size. The default is the largest size in *--resize*; or else
	_N_ plus *--spares*; or else the slots of the Slurm allocation or the
	processors here, or _N_ if that is more.

*--spares* _N_
	Sleeping processes for the pool. The default is enough for every step of
	*--resize*, and for growing once to *--max*. A program whose processes
	return to the pool needs only its largest size less _N_.

*--resize* _SIZE_,...
	Grant these sizes at successive adapt calls, whatever the info says, and
	then hold the last. Ranks leave from the end; _N_:_RANK_[:_RANK_...] names
	ranks that must leave, so *4:0* replaces rank 0 of four. At least one rank
	must stay in each step.

*--model* _EXPRESSION_
	Resize by this scaling model, unless the program's info names another. A
	job with no model and no info keeps its size.

*--name* _NAME_
	The job's name. The default is the program's.

## Several jobs

*--jobs* _FILE_
	Run the jobs of a file; see *pset-jobs*(5).

*--slots* _N_
	The number of ranks that may work at once, in place of the file's. If
	neither is given, it is that of the Slurm allocation, up to 4096.

*--estimate* _SECONDS_
	The expected run time of each job that has no *estimate* in the file.

*--check*
	Check and list the jobs, and run nothing.

## Both

*--policy* _NAME_
	The scheduling policy, in place of the file's; see *POLICIES*. One that
	keeps jobs rigid needs *--jobs*.

*--backend* *auto*|*pool*|*spawn*
	See *BACK ENDS*.

*--launcher* _PROGRAM_, *--launcher-args* _ARGS_
	The launcher, and more arguments for it in one word.

*--listen* _ADDRESS_
	The name or address of this host at which ranks on other hosts reach the
	scheduler. See *CONTROL CHANNEL*.

*--log* _FILE_
	Append the decisions to _FILE_. Errors also go to standard error.

*--svg* _FILE_
	At the end, also after a fault or a signal, draw each job's ranks and its
	waiting over time. In a browser, a bar shows its times under the pointer.

*-q*, *--quiet*
	Print only errors and warnings.

*--rules* _FILE_, *--mca* _NAME_ _VALUE_
	Rules and settings, as for *colltool-run*(1).

*-h*, *--help*, *--version*
	Print the usage or the version.

# COMMANDS

Both see your own jobs on this host. _JOB_ is a job's name, the process id of
its *pset-run*, or _PID_/_NAME_.

*status* [*--json*] [_JOB_]
	List jobs. The JSON is {"version": 1, "jobs": [...]}, and each job has
	*name*, *state* (future, waiting, running, ending or ended), *backend*,
	*pid*, *ranks*, *target* (the size that it is about to have), *min*, *max*,
	*spares* (those left) and *changes*.

*resize* _JOB_ _SIZE_
	Give the job this size, written as for *--resize*, and hold it there.
	The command returns once the size is accepted; the job changes at an
	adapt call, when other jobs have given up the slots. The size *auto* lets
	its models decide again. A size that needs processes which have left the
	pool's job lapses if they end without returning, and then holds nothing.

# POLICIES

A policy chooses which jobs start and which change their size. Policies are
plugins: *colltool-plugins*(1) lists them, and *colltool-plugin*(3) says how to
write one. These are bundled:

*gain*
	The default. Gives the slots to the jobs so that the sum of their gains is
	highest, and shrinks jobs to start a waiting one. Jobs start in the order
	of arrival, passing over those that do not fit.

*first-fit*
	The same order, but every job keeps its first size.

*backfill*
	EASY backfilling of rigid jobs. The first job that must wait gets the
	earliest start that the estimates allow. A later one goes ahead only if it
	should end by then, or if that job will not need its slots. A job with no
	estimate counts as endless. One that outruns its estimate is not stopped.

If a policy starts no job although all slots are free and none is yet to
arrive, the run ends with status 1.

# SLURM

Within an allocation the hosts are those of SLURM_JOB_NODELIST. Their slots are
SLURM_TASKS_PER_NODE or, where that does not cover all hosts, as within a job
step, SLURM_JOB_CPUS_PER_NODE over SLURM_CPUS_PER_TASK. Hosts in
*--launcher-args*, or in the launcher's variable for a host file, override the
allocation.

A launcher whose name starts with mpiexec or mpirun gets all the hosts as an
argument, those with the most free slots first; *--launcher-args* such as -ppn
spread a job over them in that order. Any other, such as srun, places
the ranks itself. A job keeps that order, so one that grows may come to share a
host with another job while a second host has room.

# BACK ENDS

*auto* tries a real spawn with the program's MPI, and takes *spawn* if it
works. The first line of the log gives the choice.

*spawn*
	Processes really start and exit. It needs MPICH 5 or Open MPI; Debian's
	MPICH 4.0.2 cannot spawn. A grow stalls the job for as long as the new
	processes take to reach *dyn_pset_init*, and the launcher places them. One
	that ends before that call takes the job with it, or stalls it for good.
	Unless you have set them, *pset-run* sets the variables that let a process
	finalize before the others, and for MPICH across hosts
	MPIR_CVAR_CH4_NETMOD=ofi.

*pool*
	All processes start at once, and the spares sleep in *dyn_pset_init* until
	they are needed. It works with every MPI, and resizes far faster.

The pool has these limits:

- A removed process joins again only if the program returns it to the pool; see
  *dyn_psets*(3). Otherwise it sleeps in MPI_Finalize until the job ends, and the
  spares bound the _sum_ of all growth. For a step of *--resize*, or for
  *mpi_num_procs_add* in a blocking call, the job waits for such a return until
  10 seconds after the latest removal. *dyn_pset_adapt_nb* does not wait, and
  leaves the step for a later call during that time.
- Cores are released, but processes and their memory are not.
- MPI_COMM_WORLD includes the sleepers, so a collective on it after
  *dyn_pset_init* hangs. A receive with MPI_ANY_TAG on it may take the
  library's own messages.
- Code before *dyn_pset_init* runs at launch, on the spares too. A spare that is
  never needed exits within that call, without running the program's exit handlers.
- A program that never calls *dyn_pset_init* runs on all the processes.

# CONTROL CHANNEL

The scheduler listens on a local socket that admits only your own user. If the
launcher's arguments or the batch system name another host, it also listens on
a TCP port of all addresses, and ranks connect to this host's name; with
*--listen* it always listens, on that address only. The port admits only
processes that have the job's random token, which they get in their
environment, and takes no commands. The traffic is not encrypted.

# FAULTS AND SIGNALS

After a refused or failed grow the job runs on as it was. After any failed
change its models are no longer followed, until *resize* _JOB_ *auto*.

SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1 and SIGUSR2 go on to the launcher.
After one of the first four, waiting jobs never start, and running ones are
killed at a second signal or after *pset_teardown* seconds. If *pset-run* is
killed, its jobs end too.

# SETTINGS

*pset_return*
	Whether a process that has left a pool's job may return. The default is 1.
	With 0, it ends MPI within *dyn_pset_finalize*, as a program needs that ends
	by *\_exit*(2) or *exec*(3); see *dyn_psets*(3).

*pset_spawned*
	*pset-run* sets this in the processes that a job spawns. Do not give it.

*pset_teardown*
	Seconds that a job may take to end after a signal, or within MPI_Finalize
	once all its processes are there. The default is 30.

# EXIT STATUS

The program's own, as the launcher gives it; with several jobs, the first that
is not 0. It is 1 if the launcher gives 0 although a process that called
*dyn_pset_init* ended without MPI_Finalize, 128 + _N_ for a job stopped by signal _N_, 1 for bad input and 2
for bad usage.

# FILES

_$XDG_CACHE_HOME/colltool/spawn-trial-\*_ (or under _~/.cache_) holds the
result of the trial for each launcher, MPI library and choice of their
settings. Delete it to try again.

# EXAMPLES

*colltool-heat* [_WIDTH_ [_SWEEPS_ [_SWEEPS_BETWEEN_ADAPTS_]]] solves a heat
equation and prints a checksum. *colltool-sleeper* _SERIAL_ _PARALLEL_ sleeps for
_SERIAL_ + _PARALLEL_ / _n_ seconds on _n_ ranks. Both are installed in
_lib/colltool/examples_, where *pset-run* looks for a name that is not in PATH.

```
pset-run -n 2 --resize 4,1,2 -- colltool-heat

pset-run -n 1 --max 4 -- colltool-sleeper 1 60 &
pset-run resize colltool-sleeper 4
pset-run status

pset-run -n 2 --spares 2 --resize 4,2,4,2 --svg run.svg -- colltool-heat

sbatch -N 4 --wrap 'pset-run --jobs jobs.yaml --policy backfill'

pset-run -n 4 --max 64 --model FittedPsetModel --launcher-args '-f hosts' -- ./solver
```

# SEE ALSO

*dyn_psets*(3), *pset-jobs*(5), *colltool*(7)
