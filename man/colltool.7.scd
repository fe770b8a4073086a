colltool(7)

# NAME

colltool - what is served, what that costs, and all settings

# WHAT IS SERVED

colltool serves the 17 collectives of intracommunicators, blocking, nonblocking and
persistent (also by Open MPI's MPIX\_ names), with int or large counts. Rules choose a
component and an algorithm for each call; see *colltool-rules*(5) and *colltool-algorithms*(7). The host MPI
is the component *native*, and takes whatever no other can serve, on all ranks
alike. *colltool run --report* gives the reason in each case.

By default a communicator on one node uses *shm*. Across nodes *hier* serves the calls for which simulation shows a
gain on several kinds of cluster, and the rest is native. Depending on the numbers of nodes and ranks, those are barrier;
bcast, reduce and allreduce up to a few KiB; allgather, alltoall and reduce_scatter_block with short blocks; and some long
bcasts, reductions and reduce-scatters. Where a node holds several ranks it also serves the neighborhood collectives.
*colltool rules-dump* lists the rules. Short steps between nodes are messages of *p2p*. If your network does collectives
itself, give them back to your MPI with a rule for the level *inter_node* that names *native*.

The defaults leave two cases to the host MPI, since nothing can be gained there; neither
covers the neighborhood collectives. One is a communicator of one rank. The other is
a program that keeps making communicators: after the first 32 of a parent, each one's
first 8 blocking calls are native, unless one has 16 KiB or more. Rules of your own,
*--check*, *--verify*, *--reproducible* and more ranks than processors switch that off. Neither case applies
to a program that is linked with the C API.

On a periodic dimension of size 1 or 2, the block that is sent in one direction arrives
as the block from the other, as MPI 4.1 defines it. Some MPIs deliver them the other way.

These are always native:

- intercommunicators, and communicators that reach outside MPI_COMM_WORLD and have
  not been attached (see *colltool*(3));
- communicators whose ranks are threads (MPIX_Threadcomm_init), and under MPICH 5.0
  grids that are smaller than their parent, whose group it gets wrong;
- calls with invalid arguments, so that MPI reports them. A call with one address for
  both buffers is served, from a copy of its input, if the MPI lets it pass;
- predefined operations on derived datatypes, which MPI does not define;
- everything, when the MPI has fault tolerance switched on, when ranks
  disagree on their settings or plugins, or when one has less than 192 KiB of stack left
  in MPI_Init. One notice says so.

MPI's nonblocking and persistent calls are served only where they will finish even while
the program blocks elsewhere. On one node that holds at any thread level; messages
need MPI_THREAD_MULTIPLE. A nonblocking call on a communicator from
MPI_Comm_create_group or MPI_Intercomm_merge stays native until its first blocking
collective. They also stay native, with one notice, if a rank cannot start its progress thread, or
is built with ThreadSanitizer.

Under MPI_THREAD_MULTIPLE, the progress thread may call a user's operation. At lower
levels it only collects the operands, and the thread that completes the call combines
them. That serves up to 1 MiB on two ranks, and 32 KiB over all further ranks; longer
calls stay native. The same holds for the rarer predefined types, such as MPI_REAL16 or
MPI_CHAR, which the host's MPI_Reduce_local combines.

A reduction gives the same bits on all ranks and in every run with the same ranks,
placement and rules, unless *--learn* is on. It may differ from the host MPI's in rounding. It is computed in
the rounding mode of the thread that started it. *colltool run --reproducible* makes sums exact.

# REQUESTS

colltool's requests work in every Wait, Test, Start, Free and Get_status call, by its MPI\_
or PMPI\_ name, in any array with the host's. As MPI allows, making a persistent request may
wait for the other ranks. Cancelling or freeing an active collective is erroneous; here it
succeeds, and the collective goes on.

# SESSIONS

Without MPI_Init, colltool starts in the first MPI_Comm_create_from_group, and ends with the
program's last Session or in MPI_Finalize. Until one such communicator has had all ranks of
the job, each is set up by itself, which takes about as long as a start. The report needs
one that has all ranks. If MPI is started again, a later report includes the earlier calls.

# GPUS

Where a buffer may be in the memory of a GPU, on any rank, colltool serves barriers and calls
whose buffers hold at most 16 KiB. The rest goes to the host MPI, as do gatherv, scatterv,
alltoallv and alltoallw, whose sizes not all ranks know. One notice says so. Ranks may
differ in where their buffers are: each has the host MPI copy them, by a message to itself,
and colltool works on the copies. Only the caller's stack, static data and the main C heap
are used directly. Schedules (*colltool-schedule*(3)) are refused. *host_buffers* ends all
of this, and *colltool nbc-bench* and *tune* measure as if it were set.

Buffers may be on a GPU if either of these holds:

- one of I_MPI_OFFLOAD, MPICH_GPU_SUPPORT_ENABLED, MV2_USE_CUDA, MV2_USE_ROCM and
  MVP_ENABLE_GPU is switched on;
- the node has a device file of NVIDIA's, AMD's or Intel's, and the MPI either says that it
  supports that kind or has its driver loaded when it has started (libcuda, libhsa-runtime64,
  libze_loader). A loaded driver does not count where an MPI of MPICH's family denies support.

This is tested with memory that faults when colltool touches it, and with mock devices and
drivers. It has not been run on a real GPU, and the limit of 16 KiB is an estimate.

# ERRORS

Errors go to the communicator's handler, which may throw.

If the ranks of a node give different sizes, all of them return. Those that lack
their data get MPI_ERR_TRUNCATE, and later calls work. That includes a bcast with a
receive count above the root's, which Open MPI lets pass; the message names the way
round, *--mca disable bcast*. A rank that expects no bytes at all notices nothing.
Where the data goes by messages, MPICH 4 may give the error to the handler of MPI_COMM_WORLD instead.

As on the host MPI, ranks that name different roots or collectives may hang. So may
ranks on several nodes whose sizes select different algorithms. *colltool run --check*
finds all of these.

# RESOURCES

Shared memory is an anonymous file that only the user can open, so a killed job
leaves nothing behind. Where ranks cannot reach it through /proc, a file in
/dev/shm takes its place, and loses its name as soon as all have opened it.

Each communicator or persistent request takes under 1 MiB for each rank, and only once it needs it. The
cap for a job is *shm_limit* plus 1 MiB for each rank. Past that, or when memory is
short, further communicators fall back, with one notice. Address space is mapped as
the memory comes into use; under *ulimit -v*, colltool keeps to 1/32 of the limit.

colltool takes two of the MPI's communicators, and *hier* up to 64 more.

A derived datatype is flattened at its first use, and *shm* then packs it chunk by
chunk, as it does an alltoall in place. A type with over 500,000 irregular blocks, over
4,096 that average under 48 bytes, over 16 levels of them, or MPI_SHORT_INT in it is packed by the host MPI: in pieces in a
blocking call if an element has at most 8 KiB, and otherwise whole. A buffer with gaps
is also copied whole for *p2p*, *hier*, *single_copy* and plugins that take no packer,
and so is the result of a reduce-scatter in place.

A waiting rank keeps the host MPI moving, and with a processor to itself it never
sleeps. When ranks outnumber their processors or their control group's quota, it
yields at once, and so do the program's MPI_Send, MPI_Ssend, MPI_Recv, MPI_Sendrecv,
probes and waits. It may then take short naps once the host MPI has been idle for 2 ms.
No MPI tells whether it is idle, so colltool judges by how long its polls take,
and may stay awake where it need not.

The progress thread starts in MPI_Init, and sleeps until a nonblocking call needs it.

# SETTINGS

Give a setting as *--mca* _name_ _VALUE_, or as *COLLTOOL\_*_NAME_=_VALUE_ in the
environment. A flag takes 1 or 0, or true, yes or on and their opposites. An unknown
name or a bad value draws a warning. Names that start with *plugin\_* are free for
plugins. All ranks must have the same values, except of those marked local.

## Choosing

*disable*
	Collectives to leave to the host MPI, with commas: *bcast* for all its forms,
	*ibcast* for the nonblocking and persistent ones, *nonblocking*, or *all*.

*learn*, *learn_file*, *reproducible*
	What the options of *colltool-run*(1) set.

*host_buffers*
	Flag: promise that no buffer is in GPU memory, so that long messages are served too.

*use_dynamic_file_rules*, *dynamic_rules_filename*, *dump_dynamic_rules*, *site_rules*
	The rules files, and printing them; see *colltool-rules*(5).

_collective_*\_dynamic\_*_level_*\_module*
	The component for one collective and level; see *colltool-rules*(5).

*levels*, *network_file*, *network_topology*, *node_name*
	Levels within a node for *hier* and *shm*, and the network; see *colltool-split*(7) and *colltool-hier*(7).

*plugin_path*
	Local. Absolute folders, with colons, to search before the installed one.

## Looking

*report*, *report_file*, *check*, *verify*, *timeout*
	What the options of *colltool-run*(1) set.

*progress_bar*
	Local flag: draw progress bars although standard error is no terminal.

## Resources

*shm_limit*
	Most shared memory for one rank, over all its communicators. Default 64M; at most
	64G counts.

*shm_backing*
	*auto* (the default), *memfd*, *posix* for /dev/shm, or *none*.

*single_copy*
	Flag, on by default: use cross-memory attach where the system permits it.
	colltool never loosens a process's ptrace policy for it.

*oversubscribed*
	*auto* (the default), *yes* or *no*: whether waiting ranks yield at once.

*sleep_after*
	Local. Milliseconds for which the host MPI must be idle before a waiting rank naps,
	to save energy or to leave the core to other work. With 0, the default, only ranks
	that share a processor do.

*progress*
	The driver of nonblocking calls: *auto* (the default), *thread*, *grequest* or
	*manual*; see *colltool*(3). With *manual*, MPI's own nonblocking and persistent calls
	stay native.

*progress_binding*
	Local. Where the progress thread runs: *spare_core*, a free *sibling* hardware
	thread, the *same* processors as its rank, or *none* to leave it be. A spare core
	or sibling is taken only within the job's cpuset, and where the launcher (the parent
	process) may run. The default, *auto*, takes one only if a cpuset confines the job,
	and otherwise leaves the thread be.

*pset_return*, *pset_spawned*, *pset_teardown*
	See *pset-run*(1).

# SEE ALSO

*colltool*(1), *colltool-run*(1), *colltool-doctor*(1), *colltool*(3), *colltool-deployment*(7)
