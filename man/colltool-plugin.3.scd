colltool-plugin(3)

# NAME

colltool-plugin - the interface for collective components, split strategies, PSet models and scheduling policies

# SYNOPSIS

```
#include <colltool/plugin.h>    /* or <colltool/plugin.hpp>, for C++20 */

const colltool_plugin* colltool_plugin_v1(void);
```

Build a shared object with the CMake target *colltool::plugin*, from
*find_package(colltool COMPONENTS plugin)*, or with *pkg-config --cflags colltool*. It links nothing.

# DESCRIPTION

A plugin exports that one function. Its result, and all that it points to, must last as long as the process.
*colltool-plugins*(1) says where plugins are found. The headers describe each field, and
_share/doc/colltool/example-plugin_ has a plugin of each kind.

*colltool_plugin* has *size*, *abi* (set it to *COLLTOOL_PLUGIN_ABI*), *name*, *version*, an optional *init*, and
the lists *components*, *split_strategies*, *pset_models* and *policies*, each NULL or ending with NULL. Names are unique
within a kind. A plugin with one faulty entry is skipped whole.

*init* returns NULL, or why the plugin cannot be used. It gets a *colltool_host*, with *log* and *setting*.
Settings whose names start with *plugin\_* are free for plugins: *setting("plugin_depth")* reads
*COLLTOOL_PLUGIN_DEPTH*. No exception may leave any of a plugin's functions.

## Compatibility

A struct that starts with *size* may gain fields at its end. Set *size* to the struct's size and zero what you
do not use; colltool reads fields that your header lacked as zero. Before you use a later field of a struct that
colltool gave you, compare its *size*. So a plugin loads in every later release.

# COLLECTIVE COMPONENTS

A *colltool_component* is a named list of *colltool_algorithm*, each for one collective, which rules can choose.
An algorithm declares its *parameters* (whole numbers, with a default and bounds) and its preconditions: *needs*,
*limits* and *max_element_bytes*. It is never called outside them. *suits* says where it is the component's own
choice. With *COLLTOOL_NEEDS_EXACT* it gets only reductions that never round, and its ranks may combine the operands
in different orders. On one node an optional *estimate* of its time goes before that: the least wins.

It sees a *colltool_call*: packed bytes, the root, the element size, and whether the operation commutes.
_colltool/plugin/call.h_ says what the sizes mean for each collective. One algorithm serves the blocking,
nonblocking and persistent forms, and sets one of *plan* and *direct*.

## Planners

```
int plan(colltool_builder*, const colltool_shape*, const colltool_call*, const int64_t* parameters);
```

A planner writes one rank's steps and returns 0. It must be pure, since plans are cached. Write the steps in an
order in which they could run one by one; a step waits only for earlier ones that touch its bytes. A place is an
offset into the send buffer, the receive buffer or scratch memory.

*send*, *recv*
	Messages between two ranks match in the order written. A send may wait for its receive.

*reduce*, *copy*
	_to_ = _left_ op _right_, and a local copy. Keep operands in rank order unless the call is *commutative*.

*join_copies*
	From here on, four or more copies in a row of one size up to 1K, at even distances, become one step, unless the plan
	repeats. That is far cheaper, so write the longest loop innermost. The step counts as touching the bytes between
	its pieces too, so it may wait for more, and more may wait for it.

*scratch*
	Temporary memory. Bytes that nothing has written may be copied and sent as padding, but must not be reduced
	or reach the receive buffer.

*fence*
	Later steps wait for all earlier ones.

*repeat*
	Runs the plan once for each segment of the message, a window at a time. Call it first.

*group*, *collective*
	A collective on a subgroup, whose algorithm the rules of that level choose. It needs
	*COLLTOOL_USES_SUBGROUPS*.

*listed_group*
	As *group*, for a list from *nth_members*, below. Its cost does not grow with the number of members.

*fail*
	Spoils the plan, with a reason for the user. Older releases lack it, so check the builder's *size* first.

*colltool plan --verify-all --component* _NAME_ checks planners with no MPI.

## Where the ranks are

The *colltool_shape* has a *colltool_grouping* for each of its *levels* in *groupings*, innermost first; the last
is by node. Four more are *runs*, of consecutive ranks on one node, *singles*, with a group for each rank, *whole*,
and *switches*, which groups whole nodes by their leaf switch. Nodes whose switch is not known share one group. In C,
read *switches* only if the shape's *size* includes it.

Groups count from 0 in the order of their lowest ranks. A grouping has the number of its *groups*, the
sizes of the *smallest* and the *largest*, *is_consecutive*, and these functions, which return -1 or NULL for an
argument out of range:

*group_of*, *group_size*, *member*
	A rank's group, a group's size, and its _n_-th lowest rank.

*nth_members*
	A *colltool_rank_list* of the _n_-th member of each group, as far as they lie in one group of another
	grouping. With _n_ = 0, the nodes within *whole* give their leaders, and *singles* within a node give its
	ranks. A list is made once for a communicator, and has *count*, *at* and *index_of*.

The shape's *group_of* holds the levels as tables, which take 4 bytes for each rank and level. Declare
*COLLTOOL_IGNORES_GROUP_OF* in *needs* if the planner does not read them: they are then not made, and the field is
NULL.

## Direct algorithms

A *colltool_direct* is a state machine on memory that the ranks of one node share. The component's *attach* makes
its state for a *colltool_team*, and *detach* frees it. The optional *prepare* maps regions with the team's
*memory*. *start* and *advance* never block, and return:

*COLLTOOL_DONE*
	Finished, and no peer needs anything more from this rank.

*COLLTOOL_MOVED*
	Something happened; colltool wakes sleeping peers.

*COLLTOOL_WAITING*
	Nothing can happen until a peer acts; colltool does the waiting.

*COLLTOOL_FAILED*
	The ranks' sizes do not match.

The team's *levels* and *group_of* say which ranks share a cache, a NUMA node and a package. Start counters at
its *first_count*, so that *colltool plan --verify-all* can make them wrap. Check the team's *size* before you read these
three under an older colltool.

The optional *sit_out* takes the place of a run in which this rank has no part, since its call is empty or
invalid. Peers whose calls differ may still start one of the component's algorithms for that collective.

A team's runs follow one another in the same order on all ranks. Any thread may advance them, one at a time. The
team also offers *read_peer*, *write_peer* and *copy_streaming*; the operands carry the *reducer*.

An algorithm gets packed, contiguous buffers, which for a datatype with gaps are whole copies. Two flags in *needs*
offer more:

*COLLTOOL_TAKES_PACKER*
	The address of a buffer with gaps may be NULL. The call then has a *colltool_packer*, whose *pack*, *unpack*
	and *copy* reach any range of its packed bytes. With *is_in_place*, an alltoall must pack a range before it
	unpacks the same one.

*COLLTOOL_REDUCES_FOR_ITSELF*
	What the reducer writes goes to no peer: it is one later operand, or stays in the receive buffer. colltool may
	then put the reductions off until the call completes, and so serve a user's operation at any thread level.

## Neighborhood collectives

All five look alike to an algorithm. The call's *colltool_neighbors* lists this rank's *targets* and *sources*,
sorted by their distance around the ranks and without MPI_PROC_NULL, and the call has a block for each. The
_n_-th block for a rank is that rank's _n_-th block from this one. In the two allgathers, all blocks sent are
the same. A subgroup step gives such lists with indexes within the group.

# SPLIT STRATEGIES

A *colltool_split_strategy* has *accepts*, which claims a hint and says whether the answer uses the machine, the
network or both; *place*, which answers for one rank with *group* or *none*; and an optional *list* of hints. They
must be pure, and may run in several threads at once. A strategy that uses hwloc's topology links hwloc and sets
*hwloc_api_version*. See *colltool-split*(7).

# PSET MODELS

A *colltool_pset_model* declares its parameters and sets one pure function: *speedup* rates a size, *gain* rates
a change, and *generate* offers the changes that a job can make. Expressions call it by its *name*. See
*dyn_psets*(3).

# SCHEDULING POLICIES

A *colltool_policy* has a *name* for *pset-run --policy*, says whether it *resizes* jobs, and sets *decide*.
*pset-run*(1) calls that after each event, a start included, but not for the mere passing of time. The
*colltool_policy_round* has the *running* and the *waiting* jobs, the *free_slots*, and three functions:

*start*
	Starts a waiting job, if it fits.

*resize*
	Grants one of a running job's *changes*, if the job is ready for it and the slots are free. Each change
	has the new size, its *gain* by the job's models, and a *duty*. Grant those that have a duty first: one is
	how *pset-run resize* reaches the job. The sizes of *--resize* do not pass through the policy.

*explain*
	Gives the log a reason why a job is left as it is.

A request that cannot be met yet returns 0 and changes nothing, so no policy can give away more slots than there are.
Ask again in a later round. See _colltool/plugin/policy.h_, and _shortest_first.c_ among the example plugins.

# C++

In namespace *colltool::plugin*, *Component* and *Algorithm* build the C descriptions, with *number_parameter*
and *bytes_parameter*. *planner<f>* makes a planner of *void f(Builder&)*, and *split_callback<f>*, from
_colltool/plugin/split.hpp_, a strategy's function. Both catch exceptions, and pass their text on. *Grouping* and *RankList* wrap the
structs of those names, and the *Builder* gives the shape's groupings.

# SEE ALSO

*colltool-plugins*(1), *colltool-plan*(1), *colltool-algorithms*(7), *colltool-rules*(5)
