colltool-algorithms(7)

# NAME

colltool-algorithms - the bundled collective algorithms, their parameters and costs

# DESCRIPTION

A rule names a component, and may name one of its algorithms and set parameters;
see *colltool-rules*(5). If it names only the component, the component chooses, as
described below. Those choices and the parameters' defaults may change between
releases. *colltool plugins* lists what is installed, and *colltool-plan*(1) shows an
algorithm's steps.

Every algorithm serves the blocking, nonblocking and persistent forms, on any
number of ranks. An allreduce gives all ranks the same bits, and repeats them from
run to run while the ranks are placed and bound alike.

Costs are for _p_ ranks, _n_ bytes and _s_ segments, with _a_ for each message, _b_ for
each byte moved and _g_ for each byte reduced. _L_ is log2 _p_, rounded up, and _f_ is
(_p_-1)/_p_. Where each rank has a block, _n_ is all blocks together, but switch points
count one block, as rules do.

# PARAMETERS

_radix_
	How many ranks meet in one round, from 2 to 1024. A higher radix means fewer
	rounds of more messages, which suits short calls on a network whose latency is several
	times the cost of a message. The costs below are for radix 2.

_segment_
	The pieces into which a pipeline cuts its messages, rounded down to whole
	elements; 0 leaves them uncut. A plan does not grow with the number of
	segments, and needs scratch memory only for those in flight.

_window_
	How many segments are in flight, from 1 to 64; for _pairwise_, how many
	exchanges, from 1 to 1024.

# SHM

Shared memory within a node, for any number of ranks. Each rank writes to a ring of
slots of its own. Reductions keep rank order where the operation needs it, and their
order never depends on timing. A datatype's element may have up to 32K in a reduction.

On more than two ranks it chooses the algorithm with the least estimate, from the message's size and
the number of ranks, last-level caches and packages. Two ranks take _dissemination_, _eager_ and
_pipeline_; from 32K on, _measured_, or _sliced_ for an allreduce.

The *levels* of a node are its last-level caches, NUMA nodes and packages, as hwloc and the ranks'
bindings tell them, or those of the setting *levels*. The topology is loaded once on a node, and not for 8
ranks or fewer, unbound ranks, or more ranks than processors; such teams are grouped by rank. A reduction
that does not commute, and a scan, group only ranks that follow one another. A rank's slots lie on its own
NUMA node, except where pages must be reserved beforehand, as in _/dev/shm_.

_dissemination_ (_radix_)
	For barrier: one counter for each rank, and log _p_ rounds to the base _radix_.

_eager_
	Up to 1K, for all collectives whose size every rank knows. One hop; up to 112 bytes
	travel in their flag's pair of cache lines.

_tree_ (_radix_)
	Up to 1K, for all collectives whose size every rank knows: up and down the levels, in groups of
	at most _radix_ members. 0 means 8, or 128 on more ranks than processors. An alltoall, on up to 512 ranks,
	takes two steps: each rank bundles its innermost group's blocks for a share of the ranks.

_levels_ (_chunk_, _stores_, _radix_)
	The same for any size, but not for barrier. Chunks follow one another through the levels, so data crosses each
	boundary once, and the members of a group take turns in reducing.

_pipeline_ (_chunk_, _stores_)
	For every collective but barrier: two copies, which overlap chunk by chunk. In
	reduce and allreduce a rank reads all others' vectors; scan and exscan form a chain. In a
	neighborhood collective a rank waits only for its neighbors, and writes an allgather's
	block once for all of them.

_sliced_ (_chunk_, _stores_)
	For reduce and allreduce: each rank reduces one slice of every chunk, and so reads
	about two vectors however many ranks there are.

_single\_copy_
	For bcast, gather, scatter, allgather and alltoall: straight between the ranks' own
	buffers, by cross-memory attach. If the system refuses a copy, all ranks finish the
	call, and make later ones, as _pipeline_.

_measured_
	For the same five: _pipeline_ or _single\_copy_, whichever has
	been faster for this communicator, collective and size. After the first 2M, and then
	for about one call in 25, the ranks time both and share the times, so all choose
	alike. A datatype with gaps on any rank means _pipeline_. No result depends on it.
	It takes the parameters of _pipeline_.

_self_
	For communicators of one rank.

_chunk_ is the size of a piece, from 1K to 32K; 0 leaves it to the message size. _stores_
says how slots are written: 1 through the cache, which suits cores that share one, 2
past it, which suits distant cores, and 0 by whichever each rank finds cheaper as it goes.

# P2P

Algorithms over point-to-point messages, for all 22 collectives. They
ignore where the ranks are. Only those marked so need a commutative operation;
the others keep operands in rank order. Down a tree, messages or segments of 4K or more
leave one round at a time, so that the tallest subtree has the link to itself.

_linear_
	For all but the reduce-scatters and scans. Direct messages, all posted at once;
	barrier and allreduce meet at rank 0. Cost: _p_-1 messages at the busiest rank, or
	one for each edge of a neighborhood collective.

_knomial_ (_radix_; for bcast, reduce and allreduce also _segment_, _window_)
	For barrier, bcast, reduce, allreduce, gather and scatter. A k-nomial tree;
	radix 2 is the binomial tree. Cost: L(a + nb) for bcast, L(a + nb + ng) for
	reduce, their sum for allreduce, and La + fnb for gather and scatter.

_chain_ (_segment_, _window_)
	For bcast, reduce, scan and exscan. A pipeline from neighbour to neighbour.
	Cost: (p - 2 + s)(a + nb/s), and ng/s in each step of a reduction.

_binary_tree_ (_segment_, _window_)
	For bcast and reduce. A pipelined binary tree. Cost: 2(L - 1 + s)(a + nb/s), and
	ng/s for each message of a reduction.

_double_tree_ (_segment_, _window_)
	For bcast; and for reduce and allreduce with commutative operations. Two pipelined
	binary trees carry half of the data each, and no rank has more than two children in both
	together. Cost, with _s_ segments in a half: (L + s)(a + nb/s) for bcast, ng/s more in each step
	of a reduce, and their sum for allreduce. The pipeline fills only if _window_ is above _L_, or
	2L for allreduce; that of an allreduce needs 8 ranks or more.

_bine_ (_segment_, _window_)
	For bcast, and for reduce with commutative operations. A binomial tree on the partners of
	_swing_, whose edges are shorter. Cost: as _knomial_, and at most one more round if _p_ is odd.

_scatter_allgather_ (_radix_), _scatter_ring_
	For bcast. A tree deals out slices, which the ranks then share as in _bruck_ or
	around a ring. Cost, for any _p_ and root: 2La + 2fnb, or (L + p - 1)a + 2fnb.

_recursive_doubling_ (but for allgather, _radix_)
	For allreduce, allgather, scan and exscan. Cost: L(a + nb + ng), or La + fnb for
	allgather. With radix 2, allreduce and allgather take two more steps unless _p_ is a power of
	two, and exscan takes one more. A higher radix takes no such steps: an allreduce mixes
	radixes up to _radix_, as in 100 = 4 x 5 x 5, and ranks that are left over join its first and last rounds.

_recursive_halving_
	For the reduce-scatters; commutative operations only. Cost: La + fn(b + g), and
	about 2a + n(b + g) more unless _p_ is a power of two.

_rabenseifner_
	For reduce and allreduce. Recursive halving, after which the slices are
	collected. Cost: 2La + 2fnb + fng, and about 2a + 2nb + ng more unless _p_ is a
	power of two.

_swing_
	For bcast and allgather; and for reduce, allreduce and the reduce-scatters with commutative
	operations. Halving and doubling with partners 1, 1, 3, 5, 11, ... ranks away, to the left and
	right in turn, the longest messages going nearest. Less then crosses between switches where a
	job's ranks are not aligned with them, and more where they are. Bcast and reduce are the long
	forms of _bine_. It takes one such step for each factor 2 of _p_, and _circulant_ rounds for the
	rest, so an odd _p_ gains nothing from it. Cost, for any _p_: 2La + 2fnb for bcast, and fng more for
	reduce and allreduce; (L + 1)a + nb for allgather, and fng more for a reduce-scatter.

_swing_short_
	For allreduce: whole vectors go to the same partners. Ranks combine in different orders, so it
	serves only operations that never round: the predefined ones, but for floating-point sums and
	products. Cost, for any _p_: L(a + nb + ng).

_circulant_ (_radix_)
	For the allgathers; and for reduce, allreduce and the reduce-scatters with commutative
	operations. Each round halves the blocks that a rank still holds, rounding up. The longest
	messages go farthest, which a tapered network punishes. The allgather is _bruck_ with its rounds
	filled evenly, and the same if _p_ is a power of the radix. Cost, for any _p_: La + fnb for an
	allgather, that and fng for a reduce-scatter, and their sum for reduce and allreduce.

_ring_ (_segment_, _window_)
	For the allgathers; and for allreduce and the reduce-scatters with commutative
	operations. Cost: (p - 1)a + fnb for an allgather, that and fng for a
	reduce-scatter, and their sum for allreduce.

_bruck_ (_radix_)
	For the allgathers and alltoall. Blocks travel in bundles. Cost: La + fnb for an
	allgather, where a long bundle that wraps around the buffer takes two messages;
	La + Lnb/2 for alltoall.

_pairwise_ (_window_)
	For the allgathers, alltoalls and reduce-scatters. In step _i_, each rank sends to
	the rank _i_ places on. Cost: (p - 1)a + fnb, and fng for a reduce-scatter.

_dissemination_ (_radix_)
	For barrier. Cost: La.

The component's own choice is the first that applies:

[[ *Collective*
:< *Choice*
|  barrier
:  dissemination
|  bcast
:  linear up to 3 ranks; knomial up to 32K; scatter_ring from 1M on up to 64 ranks; scatter_allgather
|  reduce
:  knomial up to 16K; rabenseifner
|  allreduce
:  recursive_doubling up to 4K; ring from 512K on 3 to 64 ranks; rabenseifner
|  gather, scatter
:  knomial up to 8K; linear
|  gatherv, scatterv
:  linear
|  allgather(v)
:  linear up to 3 ranks; bruck up to 16K; ring
|  alltoall
:  bruck up to 256 bytes from 13 ranks on; pairwise
|  alltoallv, alltoallw
:  pairwise
|  reduce_scatter(\_block)
:  recursive_halving up to 16K; ring; pairwise
|  scan, exscan
:  recursive_doubling up to 512K; chain

These switch points follow from the costs. *colltool-predict*(1) simulates those of a cluster, and
*colltool-tune*(1) measures them.

# HIER

Collectives in levels, within and between nodes; see *colltool-hier*(7).

# SEE ALSO

*colltool*(1), *colltool-hier*(7), *colltool-plan*(1), *colltool-rules*(5), *colltool-plugin*(3)
