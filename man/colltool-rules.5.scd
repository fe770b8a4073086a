colltool-rules(5)

# NAME

colltool-rules - files and settings that choose a collective's algorithm

# DESCRIPTION

A rule gives a *component*, and perhaps one of its *algorithms*, to the calls that it matches.
*colltool plugins* lists both; the component *native* is the host MPI. Four formats are recognised by their
content: colltool's YAML, and Open MPI's HAN, classic tuned and tuned JSON. MPICH's JSON files are checked
but not obeyed; see *colltool-mpich*(5). Commented samples are in _PREFIX/share/colltool/rules_.

Each of these sources offers at most one rule for a call, in this order:

. the user's file (*colltool run --rules* _FILE_)
. the setting <collective>\_dynamic\_<level>\_module
. the file of *colltool run --learn=*_FILE_
. the site's file
. the shipped defaults
. *native*

A choice that cannot serve the call is skipped for the next, on all ranks alike; *colltool run --report* and
*colltool rules-dump --explain* say why. One rank reads the files and shares the rules. An invalid file gives one
message, and the job goes on without it. A logical issue gives a warning, and the file stays in force.

## Levels

[[ *Level*
:[ *Id*
:[ *Applies to*
:[ *Its size is*
|  intra_node
:  0
:  steps of *hier* within a node
:  the ranks on the node
|  inter_node
:  1
:  steps of *hier* between nodes
:  the number of nodes
|  global_communicator
:  2
:  the program's calls, even on one node
:  all ranks

A step is looked up as the collective that it is: an allreduce in levels issues reduce and bcast on the node.
The rules of the levels 0 and 1 count only for calls that a rule of level 2 gives to *hier* (in a HAN file, *han*), and
the defaults give it few. *colltool rules-check* says which calls those are, and names each rule that none reaches.

## Collectives and message sizes

The nonblocking and persistent forms take the same rules. _P_ is the size of the communicator.

[[ *Id and name*
:[ *Size in YAML and HAN*
:[ *Size in tuned*
|  2 allreduce, 7 bcast, 11 reduce
:  count x type size
:  the same
|  8 exscan, 14 scan
:  count x type size
:  P x type size
|  0 allgather, 3 alltoall, 9 gather
:  one rank's block
:  P x block
|  13 reduce_scatter_block, 15 scatter
:  one rank's block
:  P x block
|  1 allgatherv
:  the largest block
:  the mean block
|  12 reduce_scatter
:  the largest block
:  all blocks
|  4 alltoallv, 5 alltoallw, 6 barrier
:  0
:  0
|  10 gatherv, 16 scatterv
:  0
:  not served
|  17 to 21: neighbor_allgather, \_allgatherv, \_alltoall, \_alltoallv, \_alltoallw
:  0
:  not served

When colltool obeys a tuned file, it takes every block to be as large as the largest, and a scan's type to have
8 bytes.

# YAML

```
version: 1
rules:
  - collective: [bcast, reduce]
    nodes: 2..
    bytes: 64K..<4M
    component: p2p
    algorithm: chain
    parameters: {segment: 32K}
  - {collective: alltoall, ranks: 64.., component: native}
```

The first rule that matches a call decides. A call that none matches goes to the next source, so a file need hold
only what it changes. Only *collective* and *component* are required. Letter case does not matter.

The file must state its *version*. Every later release reads version 1. A file with a version that the release does
not know is invalid, and so is one with an unknown key.

*collective*, *level*
	A name, a list of names, or *all*. The default level is global_communicator. Where the choice of a rule for
	*all* has no neighborhood collectives, those go to the next source.

*ranks*, *nodes*, *ranks_per_node*
	Ranges for the size of the communicator, the nodes that it spans, and its ranks on the fullest node. At
	intra_node and inter_node they describe the step's own group, not the program's communicator.

*equal_nodes*
	*true* or *false*: whether all nodes have as many ranks.

*oversubscribed*
	*true* or *false*: whether there are more ranks than cores.

*bytes*, *total_bytes*
	Ranges for the message size, and for that size times the ranks.

*component*
	A plugin's component, *native*, or *default*, which passes the decision to the next source. HAN's names work
	too, without parameters.

*algorithm*, *parameters*
	Without an algorithm the component chooses. Parameters that are left out keep their defaults.

A range is *16* (exactly that), *2..16*, *64..*, *..8K* or *any*; both ends belong to it, except after *<* as in *4K..<64K*.
Sizes take K, M, G and T, which are powers of 1024.

An optional map *origin*, beside *rules*, records the texts *tool*, *date*, *processor*, *mpi* and *note*.
*colltool tune* writes it. A job on another model of processor gives a notice, and still obeys the file.

# HAN

```
file       = COUNT collective...
collective = NAME-OR-ID COUNT level...
level      = NAME-OR-ID COUNT config...
config     = SIZE COUNT rule...
rule       = BYTES COMPONENT [@ALGORITHM]
```

Line breaks mean nothing, and *#* starts a comment. Sizes are lower bounds without units, and the last entry that
is not above the call's size wins, so they must increase. A repeated collective or level replaces the earlier one.

[[ *Id*
:[ *Component*
:[ *colltool runs*
|  0
:  self
:  shm, on one rank only
|  1
:  basic
:  p2p linear
|  2
:  libnbc
:  p2p knomial with radix 2
|  3
:  tuned
:  p2p's own choice
|  4, 7
:  sm, xhc
:  shm
|  5
:  adapt
:  p2p binary_tree, which is pipelined
|  6
:  han
:  hier; @intra is pipeline, @simple and @reproducible are simple

Where a collective lacks that algorithm the nearest is taken, and *colltool rules-dump* shows it. colltool also
takes its own components and algorithms (*p2p @ring*), and *default*.

Open MPI takes less. A file for all its releases has numbers for levels, lower-case names for components, no *@*
and no *xhc*, a first size of 1 and first bytes of 0, no leading zeros, and a space before each *#*. It passes over
HAN on a single node. 4.1 never consults the levels 0 and 1; later releases do so for the steps of gather and
allgather, and for those of bcast, allreduce and scatter under *han @simple*.

# TUNED

```
file       = [rule-file-version-2] COUNT collective...
collective = ID COUNT block...
block      = SIZE COUNT rule...
rule       = BYTES ALGORITHM-ID FAN-OUT SEGMENT [REQUESTS]
```

All fields are numbers. The fifth column needs the header, which Open MPI knows from 4.1.8 and 5.0.7 on. Sizes are
lower bounds; each block starts at 0 bytes, and the first block also governs all smaller communicators. Open MPI 6
takes a block's size for its upper bound instead. Algorithm 0 passes the decision on. colltool runs the nearest
*p2p* algorithm, at the level global_communicator.

The JSON form, which Open MPI reads from 6 on, maps each name under *collectives* to a list of entries with
*comm_size_min*, *comm_size_max*, *comm_rank_distribution* (*any*, *one-per-node* or *single-node*) and *rules*.
A rule has *msg_size_min*, *msg_size_max*, *alg* (an id or a name), *faninout*, *seg_size* and *reqs*. Bounds are
inclusive and optional. Only the first entry that fits the communicator is tried, and in it the first rule that
fits wins.

A header's version above 2, or a *rule_file_version* other than 3, draws a warning, and the file is read as described
here.

# SETTINGS

Give one as *--mca* _NAME_ _VALUE_ or as *COLLTOOL\_*_NAME_=_VALUE_. All but the last also take Open MPI's prefix
*coll_han\_*.

*use_dynamic_file_rules*, *dynamic_rules_filename*
	Set the first to 1 to obey the file that the second names, whatever its format. *--rules* sets both.

*dump_dynamic_rules*
	1 prints the rules in effect to standard error at start-up.

*<collective>\_dynamic\_<level>\_module*
	A component for all sizes, with an optional *@*_ALGORITHM_, named or numbered as in a HAN file. For example:
	*--mca bcast_dynamic_inter_node_module p2p@chain*.

*site_rules*
	The site's file, in any format, or *none*. By default _PREFIX/etc/colltool/rules.yaml_, if it exists;
	for the prefix _/usr_, _/etc/colltool/rules.yaml_.

# C FUNCTIONS

```
#include <colltool/colltool.h>
int colltool_rules_load(MPI_Comm comm, const char *path);
int colltool_rules_dump(MPI_Comm comm, FILE *stream);
int colltool_rules_free(MPI_Comm comm);
```

*colltool_rules_load* puts the file in the place of the user's file; with NULL it reads the one that the settings
name again. Only rank 0 uses _path_. For an invalid file it prints one message and returns MPI_ERR_FILE on all
ranks, and the other sources apply. *colltool_rules_free* drops the user's file.

Both are collective over _comm_, which is MPI_COMM_WORLD or was attached, and change the rules of all communicators that
were made from it. No collective may be pending on any of them. *colltool_rules_dump* is local, and prints the rules
in effect. All three return MPI_SUCCESS or an MPI error code.

# DIAGNOSTIC CODES

*unreadable*, *empty*, *encoding*, *syntax*
	The file cannot be opened, is binary or is too long; holds nothing; is not plain text to the target; is not
	valid YAML or JSON.

*wrong-format*, *version*
	The target does not read this format; a version or header is missing, unknown or misplaced.

*limit*
	The content is beyond the LIMITS.

*cut-short*, *trailing-data*, *bad-count*, *empty-set*
	The file ends before the counted rules do, or goes on after them; a count is impossible, or 0.

*wrong-count*, *extra-column*
	The likely cause of such a fault, judged from the file's layout. For colltool a wrong count is an error,
	unless it only cuts off the end of the file.

*misplaced-key*, *missing-collective*, *undefined-quantity*
	In MPICH's files: a key stands where it may not; the tree lacks a collective; a collective has no such quantity.

*dropped-text*, *unit-suffix*, *leading-zero*, *overflow*, *ignored*
	Text that is not read as it looks: words among numbers, *8k*, *010*, a number beyond its field, a list of
	segment lengths.

*unknown-collective*, *unknown-level*, *unknown-component*, *unknown-algorithm*, *unknown-parameter*
	A name or id that does not exist.

*unknown-key*, *missing-key*, *repeated-key*, *bad-value*
	A fault in a map, or a value of the wrong kind or range.

*numeric-component*, *first-size*
	Open MPI needs a component's name; the first size of a set is not the lowest.

*unsorted*, *repeated*, *dead-rule*
	Entries out of order or given twice, and rules that can never decide.

*never-consulted*, *cannot-serve*, *missing-plugin*
	The target does not look at these rules; the component cannot serve this collective or level; its bundled
	plugin is not loaded. Where the site's rules, the settings or the defaults keep calls from a level's rules,
	*never-consulted* is a note, which *--strict* lets pass.

*precondition*
	The rule matches calls that its algorithm cannot serve. It is a note where colltool falls back safely and
	the rule could hardly exclude them, as with operations that do not commute.

*size-meaning*, *shifted-blocks*
	A size means something else than one would think.

*crash*, *portability*
	The file crashes the target; a release of Open MPI would reject or misread it.

*lost*
	A conversion loses this.

# LIMITS

A file has at most 64 MiB and 2,000,000 rules. YAML and JSON have at most 4,000,000 keys and values, nested 16
deep, and a rule 32 parameters. YAML aliases are refused. In the search for dead rules, each rule is compared with
the first 1000 distinct conditions of its collective and level.

Files may be UTF-8, with or without a byte-order mark, or UTF-16 with its mark,
with any line ends. Other bytes that are not UTF-8 draw a warning.

# SEE ALSO

*colltool-rules-check*(1), *colltool-rules-dump*(1), *colltool-mpich*(5), *colltool*(7)
