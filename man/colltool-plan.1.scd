colltool-plan(1)

# NAME

colltool-plan - print, verify, count or draw the steps of a collective algorithm

# SYNOPSIS

*colltool plan* *--coll* _NAME_ [*--algorithm* _NAME_] *--ranks* _N_ *--bytes* _SIZE_ [_OPTIONS_]

*colltool plan* *--verify-all* [*--quick*] [*--coll* _NAME_] [*--component* _NAME_] [*--algorithm* _NAME_]

# DESCRIPTION

Most algorithms are planners: they write down each rank's sends, receives,
reductions and copies. This command builds those plans for up to 1,048,576
ranks in any placement, with no MPI and no launcher, and prints the steps. For up
to 16,384 ranks it also verifies them on all ranks and counts their messages; see
LIMITS.

A step names its buffer and a byte offset, as in _recv+256_, and the earlier
steps that it waits for. A pipelined plan is shown once, with the sizes of the
whole message, and runs once for each segment.

*--verify-all* checks every algorithm that the plugins offer, third parties'
included. Direct algorithms, such as those of _shm_, have no plan, so they are run.

# OPTIONS

## The algorithm

*--coll* _NAME_
	The collective, in lower case: _allreduce_, _gatherv_, and so on.

*--algorithm* _NAME_
	See *colltool-algorithms*(7). By default, the one that the component would
	choose for this call.

*--component* _NAME_
	By default _p2p_, or else the component that has the algorithm.

*--param* _NAME_=_VALUE_
	Sets a parameter, as in _radix=4_ or _segment=64K_. May be repeated.

## The call

*--ranks* _N_
	The size of the communicator.

*--bytes* _SIZE_
	The message or vector; for gathers, scatters, alltoalls and reduce-scatters,
	one rank's block. Units are powers of 1024, as in _64K_. A barrier needs none.

*--root* _RANK_
	By default 0.

*--in-place*
	As with MPI_IN_PLACE. The alltoalls and reduce-scatters have no such plans:
	colltool copies their input instead.

*--non-commutative*
	The operands of the reduction must stay in rank order.

*--element-bytes* _SIZE_
	The size of a reduction's elements. By default 8, or the largest of 4, 2 and 1
	that divides *--bytes*.

*--uneven*
	For the irregular collectives: blocks have 0 to 3 times *--bytes*, and on most
	ranks lie out of order, with gaps. Otherwise all have *--bytes*. A
	neighborhood collective runs on a ring, which this gives further edges, repeated
	ones and loops.

## The machine

*--ranks-per-node* _N_[,_N_...]
	Sizes of the nodes, used in turn until all ranks are placed. By default there
	is one node.

*--placement* _block_|_round-robin_|_shuffled_
	How ranks are dealt to the nodes. The default is _block_. The shuffle is the
	same every time.

*--inner-groups* _N_[,_N_...]
	Sizes of the groups within a node, innermost first, such as the ranks that
	share an L3 cache and a NUMA node. Each must divide the next.

*--nodes-per-switch* _N_[,_N_...]
	The nodes under each leaf switch, used in turn, for algorithms that follow switches; see
	*colltool-hier*(7). By default all share one.

## Output

*--show* _RANK_[,_RANK_...]|_all_
	Whose steps to print or draw. By default all of up to 8 ranks, and otherwise
	the root's.

*--no-verify*
	Builds only the plans to be shown, and neither verifies nor counts.

*--dot*
	Prints a graph for Graphviz, with a box for each rank. Solid arrows are
	dependencies and dashed ones messages.

*--json*
	Prints JSON; see below.

*-h*, *--help*
	Prints a summary of the options.

## The matrix

*--verify-all*
	Verifies each planner on 1 to 33 ranks: for up to four roots, in place and not,
	commutative and not, with several sizes, values of each parameter, and
	placements on nodes and switches. One case each follows on 127, 256 and 1,000 ranks, and
	one of 25G. An alltoall or reduce-scatter with steps on subgroups gets the 1,000 only from *--ranks*.

	One thread steps each direct algorithm on 1 to 33, 64, 127 and 256 ranks, through
	sessions of calls with drawn roots, sizes, parameters and levels, among the component's
	other algorithms. Ranks move in turn, at random, with one starved, or with one as far ahead
	as it can get, and counters start shortly before they would wrap. Results, bits, stray
	writes and progress are checked. One thread cannot show a missing memory barrier.

	*--coll*, *--component*, *--algorithm* and *--ranks* (up to 1,024) narrow the choice. A failure comes with the
	command that repeats it. A progress bar appears on a terminal.

	Each component runs in processes of its own. If an algorithm throws, crashes or does not return,
	that is its fault, and the others are still checked. What it prints goes to standard error. The command
	for one planner's case runs in a single process, and so suits a debugger.

*--timeout* _SECONDS_
	How long one call of a plugin's function may take. The default is 10.

*--seed* _N_
	Only this session of each direct algorithm.

*--quick*
	Only a few cases, on up to 13 ranks.

# COUNTS

Messages and bytes are totals over all ranks, within and between nodes. _Rounds_
is the length of the longest chain of messages that wait for one another, where a
send ends with its receive. The _busiest node_ is the one that sends most bytes
to others. Collectives on subgroups, such as the levels of _hier_, are verified and
counted as _p2p_ would plan them, since the steps of _shm_ and _native_ cannot be seen.

# FAULTS

The verifier stops at the first fault, and names its rank, its step or byte, and
one of these codes.

_misuse_
	The planner failed or threw, with the text that it gave, or broke a rule of the builder.

_hazard_
	Two steps touch the same bytes, one of them writes, and neither waits for the
	other.

_unmatched_
	A message has no partner of its size, or the members of a subgroup do not make
	the same call.

_deadlock_
	Steps wait for one another in a cycle. Every send is taken to wait for its
	receive, and every collective on a subgroup for all its members.

_uninitialized_
	A step reads bytes that are no input and were never written. Those of scratch memory may
	travel as padding, until they are reduced or reach the receive buffer.

_wrong-offset_
	A result comes from the wrong bytes of an input, or a reduction combines
	different elements or cuts one apart.

_wrong-result_
	A result lacks a rank's contribution, or has one too many.

_operand-order_
	A non-commutative reduction is not in rank order.

_association_
	The ranks of an allreduce order or group their operands differently, so their
	bits may differ.

_stray-write_
	A gap between blocks is written, or memory beyond a buffer or a rank's part of a region.

_early-exit_
	A rank can leave a barrier before another has entered it.

_crash_
	In the matrix: a signal or a call of *exit* ended the process. The last line that it
	printed is shown.

_no-return_
	In the matrix: one call of the plugin outlasted *--timeout*, or took 2 GiB of memory.

_unverified_
	In the matrix: the case could not be checked, for the reason given.

A plan's results are followed symbolically, as 64-bit hashes of the contributions and of
their order, so the message size costs nothing.

# JSON

For one plan, the keys are _version_ (1), _collective_, _component_, _algorithm_,
_parameters_, _ranks_, _nodes_, _bytes_, _verified_, and:

_fault_
	Null, or _code_ and _message_.

_traffic_
	Null unless verified. Otherwise _rounds_, _busiest_node_bytes_, and
	_within_nodes_ and _between_nodes_, each with _messages_ and _bytes_.

_plans_
	For each rank shown: _rank_, _segments_, _scratch_bytes_ and _steps_. A step has
	_kind_ (_send_, _recv_, _reduce_, _copy_, _fence_ or _collective_), _bytes_,
	_after_ (indexes of steps) and _text_. A message also has _peer_, and a
	collective _collective_ and _members_.

For *--verify-all*, they are _version_ and _algorithms_, each with _component_,
_collective_, _algorithm_, _cases_, _result_ (_verified_, _failed_ or _not covered_),
_fault_, which here also has _command_, and _plugin_, the file.

# LIMITS

Verification holds all plans in memory. It takes up to 16,384 ranks (2,048 for the
allgathers, the alltoalls and reduce_scatter) and 12 million steps over all ranks
and segments. *--no-verify* takes up to 1,048,576 ranks. *--bytes* is at most 256G.

# EXIT STATUS

0 if the plans are right; 1 for a fault, an algorithm that cannot serve the call,
or a matrix in which nothing could be verified; 2 for bad usage.

# EXAMPLES

The steps of a ring allreduce:

	colltool plan --coll allreduce --algorithm ring --ranks 4 --bytes 1M

What crosses the network on 64 nodes of 64 ranks:

	colltool plan --coll allreduce --component hier --ranks 4096 --ranks-per-node 64 --bytes 64M

A picture of a binomial tree:

	colltool plan --coll bcast --algorithm knomial --param radix=2 --ranks 8 --bytes 64 --dot | dot -Tsvg >bcast.svg

Check a plugin of your own:

	COLLTOOL_PLUGIN_PATH=$PWD/build colltool plan --verify-all --component mine

# SEE ALSO

*colltool*(1), *colltool-algorithms*(7), *colltool-plugin*(3), *colltool-schedule*(3)
