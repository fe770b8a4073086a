colltool-hier(7)

# NAME

colltool-hier - collectives in levels, within and between nodes

# DESCRIPTION

The component _hier_ divides a collective into steps within the nodes and steps between them, after Open MPI's
HAN. Most steps are collectives on a group of ranks, whose algorithms the _intra_node_ and _inter_node_ rules
choose; see *colltool-rules*(5). *colltool-plan*(1) shows the steps of any call.

Nodes may differ in size, and their ranks may be interleaved. Uneven groups and blocks make steps of gatherv,
scatterv, allgatherv, alltoallv and reduce_scatter, so the rules for those apply.

A communicator's groups are found once. After that, planning a call does no work for each rank or node of the
job, except on a rank that handles a block for every rank.

Below, _N_ nodes of _k_ ranks hold a vector of _n_ bytes. Parameters are shown with their defaults.

# ONE LEADER FOR EACH GROUP

The ranks of a node form a group, and each group's lowest rank leads it in the level above. The setting *levels*
adds levels within a node, such as NUMA nodes or L3 caches; of those that differ, the outermost four are used,
the node included. For a scan, and for a non-commutative operation, only runs of consecutive ranks are grouped.

_simple_ (_switches_=0)
	For barrier, bcast, reduce, allreduce, gather, scatter, the allgathers, the reduce-scatters and the
	scans. One level after another. A reduce, gather or scatter whose root is no leader takes one more
	message. A reduce-scatter reduces the whole vector at each leader, and so suits short blocks.

_pipeline_ (_segment_=256K, _window_=4, _switches_=0)
	For bcast, reduce, allreduce and the scans. Segments pass through the levels, so that the nodes and the
	network are busy together.

_double_tree_ (_segment_=64K, _window_=32)
	For long bcasts, and long reductions with a commutative operation. Each half of the message follows one of two
	binary trees of the nodes, so that a node sends and receives it only once, and each segment passes through the node
	while the next ones travel. The root leads its own node. No _inter_node_ rule applies.

_ring_ (_batch_=64K)
	For the allgathers. The leaders pass their nodes' blocks around a ring, and each broadcasts to its node
	what has come while the next message travels. A message holds as many nodes' blocks as fit into _batch_,
	but at least one node's. It sends messages itself, so no _inter_node_ rule applies.

## Switches

With _switches_=1, the leaders of the nodes under each leaf switch meet first, and only one of them goes on to
meet the other switches. Both stages take the _inter_node_ rules. The level is left out where it would put the
operands of a scan or of a non-commutative operation out of order.

When a job on several nodes starts, each node's first rank looks for its switch in the first of these that
applies. *colltool-split*(7) describes them.

. The file that the settings *network_file* and *network_topology* ask for.
. SLURM_TOPOLOGY_ADDR, if it ends in the name of this node.
. Slurm's own topology file, if it lists the node.
. SLURM_TOPOLOGY_ADDR, whatever name it ends in.

The node's name is the setting *node_name*, or else the host name. Nodes whose switch is not found count as one
switch. There is a notice only if rank 0 cannot read a file that the settings ask for.

# SEVERAL LEADERS ON EACH NODE

Each leader takes a slice of the data across the network, together with one leader of every other node: its
_lane_. This helps where one core cannot fill the network, or cannot reduce as fast. The parameter _leaders_
gives their number. It is at most the number of ranks on the smallest node, and 0 means that many. Fewer are
spread evenly over the node's ranks.

The bcast and the reductions run as _simple_ on one node, with one leader, and for a non-commutative operation
on interleaved ranks.

_sliced_ (_leaders_=0, _chunks_=1)
	For bcast, reduce and allreduce. A scatter or reduce-scatter within the node, the collective in each
	lane, and a gather or allgather within the node. With _ring_ in the lanes of an allreduce, each node sends
	2n(N-1)/N bytes, the least possible. With several _chunks_, the nodes work on one part of the message while
	another travels; each pays the lanes' latency again.

_sliced_ (_leaders_=0)
	For the reduce-scatters: a local copy that sorts the vector by lane, a reduce-scatter within the node, and
	one in each lane.

	For the allgathers: a ring of messages in each lane, and meanwhile an allgather within the node for each
	node's blocks.

_ring_ (_leaders_=0)
	For the reduce-scatters, when they are long. A reduce-scatter within the node for each node's blocks, and
	meanwhile a ring of messages in each lane. It runs as _sliced_ for a non-commutative operation.

# ALLTOALLS

A flat alltoall sends k·k(N-1) messages from each node. These send fewer, with as many bytes in all, and copy
each block at least twice. So they gain only for short blocks, and an alltoall whose blocks exceed 16K is
instead one flat step among all ranks.

_lanes_
	The ranks with the same index on their nodes exchange the blocks for whole nodes, in an alltoall, and
	another within the node delivers them: k(N-1) messages. It needs as much scratch memory as the send buffer
	has. Where nodes differ in size it runs as _leaders_.

_leaders_ (_leaders_=0)
	For many nodes; on a few with many ranks it is slower than a flat alltoall. The nodes are dealt out among each node's leaders; 0 means all its ranks. A leader collects the blocks for
	its share, and exchanges one message with each of those nodes: N-1 messages. With one leader, that exchange
	is a step for the _inter_node_ rules.

	It takes more leaders than asked for if one would hold both more than twice its own blocks, and more than
	65,536 blocks or 4M. If all ranks are too few, it runs as _lanes_, or on uneven nodes as a flat alltoall.

For alltoallv and alltoallw, both also have the parameter _slot_=64, of up to 16K. Every pair of ranks gets that
much room in the bundles, whether it has anything to send or not, so they suit calls in which most pairs
exchange a few bytes. Longer blocks go afterwards, as messages of their own. Slots shrink to keep those of one
rank within 16M. As MPI demands, sender and receiver must give the same size for a block.

# NEIGHBORHOODS

_split_
	The edges within a node form one step of that level, which runs while a message travels on each of the
	other edges.

# THE COMPONENT'S OWN CHOICE

A rule that names no algorithm gets _simple_, except:

- _pipeline_ for bcast, reduce and the scans above 512K;
- _sliced_ for allreduce above 64K;
- _sliced_ for reduce-scatters with blocks above 16 bytes, and _ring_ above 2K;
- _lanes_ for the alltoalls.

It has no gatherv or scatterv, since only the root knows their counts. *colltool rules-dump* shows which calls
the rules give to _hier_.

# SEE ALSO

*colltool-algorithms*(7), *colltool-plan*(1), *colltool-rules*(5), *colltool-split*(7)
