colltool-topo-split(1)

# NAME

colltool topo-split - split ranks by hardware or network, for real or as a preview

# SYNOPSIS

*colltool topo-split* [*--hint* _HINT_] [*-n* _N_] [*--json*] [*--svg* _FILE_]

*colltool topo-split* [*--hint* _HINT_] [*--input* _MACHINE_] [*--cpus* _LISTS_] [*--ranks* _N_] [*--hosts* _HOSTLIST_] [_OPTION_...]

*colltool topo-split* *--list* [*--input* _MACHINE_] [*--json*]

*colltool topo-split* *--propose* [*--input* _MACHINE_] [*--ranks* _N_] [*--threads* _N_] [*--gpus* _NAMES_] [*--nics* _NAMES_] [*--json*]

# DESCRIPTION

Shows each rank's node, binding, group and new rank. For a rank that gets
MPI_COMM_NULL it shows the reason, and the launcher option that would mend it.
*colltool-split*(7) describes the hints.

Under a launcher, or with *-n*, it really splits MPI_COMM_WORLD. Typed alone it
previews this machine with one rank on each core. Any of *--input*, *--cpus*,
*--ranks* and *--hosts* asks for a preview, which needs no MPI; *-n* is then only
the rank count. All nodes of a preview are copies of one machine.

An unknown hint gives a warning and one group for each node.

With *--propose* it splits nothing, and proposes a binding; see PROPOSALS.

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
	Slurm's topology.conf or topology.yaml. Without *--hosts*, a preview takes all
	its hosts.

*--topology* _NAME_
	This topology of topology.yaml, instead of the cluster's default.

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

# PROPOSALS

*--propose*
	Give each rank of a node cores, a GPU and a network card, and print that as
	command lines for srun, MPICH's mpiexec and Open MPI's. The node is this machine
	or that of *--input*. Here *--ranks* counts the ranks of one node; by default
	there is one for each GPU, or else as many as fit.

*--threads* _N_
	The cores of each rank. The default is 1 on a machine with no GPU if *--ranks*
	is not given, and otherwise as many as keep each rank beside its GPU and within
	a NUMA node or package.

*--gpus* _NAME_[,_NAME_...], *--nics* _NAME_[,_NAME_...]
	Use these devices, by any name or bus id that *--list* shows, or *none*.

The ranks are shared out evenly among the GPUs, one GPU each. A rank gets whole cores
close to its GPU, spread over the NUMA nodes and caches there. Hardware threads are
handed out singly only if the cores are too few, and on a machine with one NUMA node
efficiency cores only if the others are. The rank's card is the one closest to its
GPU, as on one PCI switch, or else to its cores; equally close ones are shared out.
Notes tell of devices that are far away, unevenly shared or left out.

By default the first kind of GPU and the first kind of card in this table count,
without cards whose ports are down. Integrated Intel graphics and plain Ethernet,
which mostly serves management, count only when named.

[[ *Device*
:[ *Selected by*
|  NVIDIA GPU
:  CUDA_VISIBLE_DEVICES, with CUDA_DEVICE_ORDER
|  AMD GPU
:  ROCR_VISIBLE_DEVICES
|  Intel GPU
:  ZE_AFFINITY_MASK
|  InfiniBand
:  UCX_NET_DEVICES
|  Omni-Path
:  HFI_UNIT, FI_OPX_HFI_SELECT
|  Slingshot
:  FI_CXI_DEVICE_NAME; the interface hsn1 or hsi1 is taken for cxi1
|  EFA
:  FI_EFA_IFACE
|  RDMA over Ethernet
:  UCX_NET_DEVICES
|  Plain Ethernet
:  UCX_NET_DEVICES, FI_TCP_IFACE

Each line starts the ranks on every node of the allocation or host list, so add no
rank count. It sets OMP_NUM_THREADS, and variables that differ between ranks through
a short shell command. The job needs whole nodes with all their GPUs. Slurm honours
masks only if the step has every CPU: allocate with *--exclusive* and a number of
nodes, and give srun none of *--exclusive*, *--exact* and *--cpus-per-task*. Where Open
MPI's options cannot express the binding, its line uses *taskset*(1).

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

With *--propose* there are *version*, *threads*, *notes*, *ranks* and *options*. A rank
has *rank*, *cpus*, *gpu* and *nic* (null, or *name* and *bus_id*) and *environment*.
*options* has *srun*, *mpich* and *openmpi*: the words between launcher and program.

# LIMITS

A preview has at most 4,194,304 ranks, a hostlist 1,048,576 names, a synthetic
machine 8,192 CPUs, and an XML file 64 MiB.

# EXIT STATUS

0 if the split was shown, even when ranks got no group; 1 for a bad file, CPU list
or hostlist, or a proposal that does not fit; 2 for bad usage.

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

Get the launchers' options for that machine, with a rank for each GPU:

```
colltool topo-split --propose --input gpu1.xml
```

See which nodes of an allocation share a leaf switch:

```
colltool topo-split --hint switch_level:1 --hosts "$SLURM_JOB_NODELIST"
```

# SEE ALSO

*colltool-split*(7), *colltool*(1), *lstopo*(1), *hwloc-calc*(1)
