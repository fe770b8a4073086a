colltool-split(7)

# NAME

colltool-split - communicators by hardware, devices and network

# SYNOPSIS

```
#include <colltool/colltool.h>

int colltool_comm_split(MPI_Comm comm, const char* hint, int key,
                        MPI_Comm* newcomm);
int colltool_comm_split_type(MPI_Comm comm, int split_type, int key,
                             MPI_Info info, MPI_Comm* newcomm);
const char* colltool_split_explanation(void);
```

# DESCRIPTION

colltool computes the groups itself with hwloc, so the same bindings give the same
communicators on any MPI. Under *colltool run* an unmodified program gets them
from *MPI_Comm_split_type*. *colltool-topo-split*(1) previews them.

*colltool_comm_split* is collective and takes every hint. A rank that passes NULL
gets MPI_COMM_NULL. *colltool_comm_split_type* is the preload's
*MPI_Comm_split_type*. Both order ranks by _key_, then by old rank.
*colltool_split_explanation* gives the name of the group from this thread's latest
split, or the reason for none.

A rank's binding is the CPUs of all its threads at *MPI_Init*, so pinning threads
later changes nothing. Without *colltool run* it is read at *colltool_init*, or
else at the first split. The topology is loaded once, when first needed.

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
|  Unknown or absent hint
:  the whole node
:  MPI_COMM_NULL
|  Hints differ between ranks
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

Other types and keys, such as *mpi_pset_name*, and intercommunicators go to the
host MPI. An unreadable description of the machine or network is an error on all
ranks, and so by default ends the job.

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
	types, the weakest of several kinds is the efficiency kind.

*hwloc://*_TYPE_
	*Machine*, *Package*, *Die*, *Group*, *NUMANode*, *L3Cache*, *L1iCache* and
	the other caches, *Core* or *PU*.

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
no name at all. A management VGA chip is no GPU. An adapter that runs RDMA over
Ethernet counts under *en*.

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
. SLURM_TOPOLOGY_ADDR, unless the launcher has copied one value to several nodes;
. topology.conf beside $SLURM_CONF, or in /etc/slurm.

The file is of Slurm's tree or block kind, with at most 16 MiB, 64 levels and
2,097,152 names. Include lines, rings and topology.yaml are not read; with those,
launch by srun. A host under no switch gets MPI_COMM_NULL.

# SETTINGS

*levels*
	Levels within a node for hierarchical collectives, innermost first, as in
	"l3,numa". They are *core*, *l2* or *l2cache*, *l3* or *l3cache*, *group*,
	*numa*, *die*, and *package* or *socket*. The default is none.

*network_file*
	Slurm's topology.conf.

*node_name*
	This node's name in that file. The default is MPI's processor name, with or
	without its domain.

HWLOC_XMLFILE or HWLOC_SYNTHETIC replaces the machine; the bindings stay the real
ones.

# WRITING A STRATEGY

A plugin lists *colltool_split_strategy* structs in its *split_strategies*.
<colltool/plugin/split.h> documents each field, and <colltool/plugin/split.hpp>
wraps them for C++. The first strategy whose *accepts* takes a hint serves it.
*place* must be a pure function of its query: colltool keeps the answers, and
calls it for imagined ranks in a preview. This one makes a group of each rack, for
hosts named like r12-n3:

```
static uint32_t accepts(const char* hint) {
  return strcmp(hint, "rack") == 0 ? COLLTOOL_SPLIT_USES_NETWORK : 0;
}

static void place(const colltool_split_query* query,
                  colltool_split_reply* reply) {
  unsigned rack;
  if (sscanf(query->host, "r%u-", &rack) == 1)
    reply->group(reply, rack, "rack");
  else
    reply->none(reply, "the host's name has no rack", NULL);
}

static const colltool_split_strategy racks = {
    .size = sizeof racks, .name = "racks", .summary = "Racks, by host name",
    .accepts = accepts, .place = place};
```

A strategy that asks for COLLTOOL_SPLIT_USES_MACHINE links hwloc and sets
*hwloc_api_version* to HWLOC_API_VERSION.

# SEE ALSO

*colltool-topo-split*(1), *colltool-plugin*(3), *colltool*(7), *hwloc*(7),
*topology.conf*(5)
