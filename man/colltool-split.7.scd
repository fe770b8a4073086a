colltool-split(7)

# NAME

colltool-split - communicators by hardware, devices and network

# SYNOPSIS

```
#include <colltool/colltool.h>

int colltool_comm_split(MPI_Comm comm, const char* hint, int key,
                        MPI_Comm* newcomm);
const char* colltool_split_explanation(void);
```

# DESCRIPTION

colltool computes the groups itself with hwloc, so the same bindings give the same
communicators on any MPI. Under *colltool run* an unmodified program gets them
from *MPI_Comm_split_type*. *colltool-topo-split*(1) previews them.

*colltool_comm_split* is collective over an intracommunicator and takes every hint.
A rank that passes NULL gets MPI_COMM_NULL. Ranks are ordered by _key_, then by old
rank. Errors go to the error handler of _comm_. *colltool_split_explanation* gives
the name of the group from this thread's latest split, or the reason for none; the
text is for people, and lasts until the thread's next split.

A rank's binding is the CPUs of all its threads at *MPI_Init*, so pinning threads
later changes nothing. Threads that MPI starts do not count, but a binding that
*MPI_Init* gives to its caller does. GCC's OpenMP runtime with OMP_PROC_BIND pins
the main thread earlier, so that the binding is the first thread's place. Without
*colltool run* the binding is read at *colltool_init*, or else at the first split.
The topology is loaded once, when first needed.

# OUTCOMES

[[ *Case*
:[ *shmem_topo, colltool_comm_split*
:[ *Guided splits*
|  Binding within one instance
:  that instance's ranks
:  the same
|  Binding not within one
:  MPI_COMM_NULL
:  the same
|  No such hardware
:  MPI_COMM_NULL
:  the same
|  Unknown hint
:  the host MPI's answer
:  the same
|  No hint
:  the whole node
:  MPI_COMM_NULL
|  Known hints differ between ranks
:  the whole node
:  MPI_COMM_NULL and a message
|  Letter case
:  counts
:  may differ

MPI_COMM_TYPE_SHARED
	Takes a hint under the key *shmem_topo*. Network hints count as unknown, since
	the result must be able to share memory.

MPI_COMM_TYPE_HW_GUIDED, MPI_COMM_TYPE_RESOURCE_GUIDED
	Take any hint, or *mpi_shared_memory*, under *mpi_hw_resource_type*.

MPI_COMM_TYPE_HW_UNGUIDED
	Gives the nodes if there are several. Otherwise it gives each rank the
	largest piece of hardware that holds its binding but not all ranks. The level
	is written to the info's *mpi_hw_resource_type*.

MPIX_COMM_TYPE_NEIGHBORHOOD
	Takes a network hint under *network_topo*.

Other types, keys and values, such as the key *mpi_pset_name* or Open MPI's value
*host*, go to the host MPI, and so do intercommunicators. If one rank passes such a
thing, all ranks go there. *colltool_comm_split* has no host to ask, and gives the
whole node for an unknown hint. A profiler behind colltool sees only the splits
that go to the host. An unreadable description of the machine or network is an error on all ranks that pass
a hint, and so by default ends the job.

# HINTS

## Processors and memory

*machine*, *package* or *socket*, *die*, *core*, *hwthread* or *pu*
	One group for each.

*numa* or *numanode*
	The smallest NUMA node that holds the binding. Nodes with the same CPUs, such
	as DRAM and high-bandwidth memory, count as one.

*group*
	The smallest of hwloc's groups, such as a cluster of cores.

*l1cache* to *l5cache*
	The data or unified cache of that level; also written *l1dcache* or *l1ucache*.

*l1icache* to *l3icache*
	The instruction cache of that level.

*cpukind*
	One group for each kind of CPU that hwloc knows.

*cpukind:performance*, *cpukind:efficiency*
	One group, of the ranks on such cores. Unless the processor names its core
	types, the weakest of several kinds is the efficiency kind; kinds that hwloc
	cannot rank are neither.

*hwloc://*_TYPE_
	*Machine*, *Package*, *Die*, *Group*, *NUMANode*, *L3Cache*, *L1iCache* and
	the other caches, *Core* or *PU*.

The names of groups number NUMA nodes and CPUs as the operating system does, and
all else as *lstopo --disallowed --logical* does.

## Devices

A rank is close to a device if its binding lies within the device's local CPUs.

*gpu*, *ib*, *hfi*, *en*
	One group, of the node's ranks that are close to any GPU, InfiniBand adapter,
	Omni-Path adapter or Ethernet adapter.

*gpu*_N_, *ib*_N_, *hfi*_N_, *en*_N_
	The ranks close to one device. _N_ counts the PCI functions of that kind from
	0 in the order of their bus ids, whatever CUDA_VISIBLE_DEVICES says. If a
	device has that very name, as the interface ib0 may, it is the one meant.

*mlx5_0*, *cuda1*, *hfi1_0*, *enp22s0f0*, *eth0*, ...
	The device with that name in the operating system. *os:*_NAME_ takes any name.

*pci:*_BUS_ID_
	The device at, say, 0000:05:00.0 or 05:00.0.

*nearest:gpu*, *nearest:ib*, *nearest:hfi*, *nearest:en*
	One group for each device. Ranks with several equally near devices are shared
	out evenly among them, in rank order. A rank that is close to none takes the
	nearest in hwloc's tree; one that is partly close to a device gets no group.

A GPU counts once, although it may appear as cuda0, nvml0 and opencl0d0, or with
no name at all; its partitions do not count. A management VGA chip is no GPU. An
adapter that runs RDMA over Ethernet counts under *en*, as do Slingshot and EFA; an
interface on USB does not. Any hint that starts with gpu, ib, hfi or en is taken
for a device, so a misspelt one gives MPI_COMM_NULL.

## Network

*switch_level:*_N_
	The ranks under one switch _N_ levels above the nodes: 0 is the node, 1 the
	leaf switch or base block. A short branch of an unbalanced tree stays a group
	of its own up to the level at which it joins. Where several switches of a
	level lie above a node, it goes with the nodes that have the same ones.

*subcomm_min_size:*_N_
	Whole nodes, taken in the order of their switches' and their own names, with a
	group closed once it has _N_ ranks. A short tail joins the group before it.
	All get MPI_COMM_NULL if _N_ is 0 or more than the ranks.

The network is described by the first of:

. the file that the setting *network_file* names;
. SLURM_TOPOLOGY_ADDR, unless the launcher has copied one value to several nodes, or
  *network_topology* is set;
. topology.yaml, or else topology.conf, beside $SLURM_CONF or in /etc/slurm.

Of the topologies in a topology.yaml, the one that *network_topology* names counts,
or else the first with *cluster_default*, or else the first. A partition's own
topology in slurm.conf is not looked up. Under a *flat*, *ring* or *torus3d* topology
no node has a switch. Unknown keys are passed over, unless they look misspelt.

Trees and blocks are read, with at most 64 levels and 2,097,152 names, from up to
16 MiB of topology.conf or 4 MiB of topology.yaml. Include lines are not read; with
those, launch by srun. SLURM_TOPOLOGY_ADDR names only a node's base block, so larger blocks
need the file. A host under no switch gets MPI_COMM_NULL. A switch with nothing
below it is allowed, and a preview by *colltool-topo-split*(1) warns of it.

# SETTINGS

*levels*
	Levels within a node for hierarchical collectives, innermost first, as in
	"l3,numa". They are *core*, *l2* or *l2cache*, *l3* or *l3cache*, *group*,
	*numa*, *die*, and *package* or *socket*. The default is none.

*network_file*
	Slurm's topology.conf or topology.yaml, under any name.

*network_topology*
	The name of a topology in topology.yaml.

*node_name*
	This node's name in that file. The default is MPI's processor name, with or
	without its domain.

HWLOC_XMLFILE or HWLOC_SYNTHETIC replaces the machine; the bindings stay the real
ones.

# MORE HINTS

A plugin adds hints with a split strategy; see *colltool-plugin*(3), and
<colltool/plugin/split.h> for each field. The first strategy that accepts a hint
serves it, so those in COLLTOOL_PLUGIN_PATH win over the bundled ones. colltool
keeps a strategy's answers, and asks it about imagined ranks in a preview.

# SEE ALSO

*colltool-topo-split*(1), *colltool-plugin*(3), *colltool*(7), *hwloc*(7),
*topology.conf*(5), *topology.yaml*(5)
