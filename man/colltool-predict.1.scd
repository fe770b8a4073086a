colltool-predict(1)

# NAME

colltool-predict - simulate the algorithms on a cluster, and rank them or write rules

# SYNOPSIS

*colltool predict* *--coll* _NAME_ *--bytes* _SIZE_ *--nodes* _N_ [_OPTION_]...

*colltool predict* *-o* _FILE_ *--nodes* _N_ [_OPTION_]...

# DESCRIPTION

Runs the real plans of all ranks on a simulated cluster, for every loaded planner, your own
included. No MPI is started. The steps of *hier* get the algorithms that the rules in effect give them.
With *--coll* and *--bytes* it lists the algorithms from the fastest, and names those that it skips.

The host MPI's algorithms are not known, so *native* gets no time. Where you have the nodes,
*colltool tune* measures instead, and beside the host.

SimGrid 3.32, as in Debian 12, shares the links among the messages. It is optional: a colltool that was built without
it, or with *-DCOLLTOOL_SIMGRID=OFF*, says so here and lacks nothing else. No job loads it.

# OPTIONS

A _TIME_ has a unit: *s*, *ms*, *us* or *ns*. A _RATE_ is in bits, as *100Gbps* and *100Gb/s*, or in bytes, as
*12.5GB/s*.

## The call

*-c*, *--coll* _NAME_
	The collective. Reductions sum doubles, blocks have one size, and neighbors form a ring.

*--bytes* _SIZE_
	The message, or one rank's block, up to 64G.

*--root* _RANK_
	0 by default.

*--exact*
	The operation never rounds, as with integers. Some algorithms serve only those.

*--non-commutative*
	Operands must stay in rank order.

*--component* _NAME_, *--algorithm* _NAME_, *--param* _NAME_=_VALUE_,...
	Simulate only these. Otherwise each algorithm runs with its default parameters, and the
	rules' choice also with its own.

*--rules* _FILE_, *--mca* _NAME_ _VALUE_
	A rules file and settings, as for *colltool run*, except that an invalid file is an error.

## The job

*--nodes* _N_, *--ranks-per-node* _N_
	Up to 16,384 nodes and 262,144 ranks; one rank a node by default. Ranks lie in blocks.

*--ranks-on-last-node* _N_
	If that is only partly filled.

*--ranks-per-cache* _N_, *--ranks-per-package* _N_
	How a node's ranks are spread, for the steps in shared memory; 8 and 64 by default.

*--cards* _N_
	Network cards on a node, 1 by default. A rank uses one, and they are dealt out in blocks.

*--allocation* *aligned*|*ragged*
	Whether the job has whole leaf switches, or from a quarter of each to all of it, the same in every
	run. On a torus that holds for each eight nodes.

## The network

*--latency* _TIME_
	One way, between two nodes of one switch, or two neighbours on a torus; 1us by default. Each link
	of a route between switches adds half of it.

*--bandwidth* _RATE_
	Of one card, each way; 100Gbps by default.

*--overhead* _TIME_
	What a message between nodes costs the processor at each end; 0.2us by default. Over TCP it is several
	microseconds.

*--eager-limit* _SIZE_
	A longer message waits for its receive, and its sender until it has left; 16K by default.

*--network* *star*|*fat-tree*|*dragonfly*|*torus*
	A *star*, the default, is one switch. A *fat-tree* has two levels, and routes that are fixed by the
	destination. In a *dragonfly* the global links of a group count as one, as under ideal adaptive routing. A
	*torus* has a link of the full bandwidth to each neighbour.

*--nodes-per-switch* _N_, *--switches-per-group* _N_
	Of a leaf switch, and of a dragonfly's group; 16 and 4 by default.

*--taper* _RATIO_
	The bandwidth below a leaf switch, or a dragonfly's group, over the bandwidth above it; 2 by default. A fat
	tree rounds to whole links.

*--torus* _A_*x*_B_*x*_C_
	Its sides, as many as you like. The default is up to three that hold the job.

*--topology* _FILE_
	Take the switches from Slurm's topology.conf or topology.yaml; see *colltool-split*(7). Such a file has no speeds. So
	each switch gets one link upwards, with the bandwidth of all nodes below it over *--taper*.

*--platform* _FILE_
	Take hosts, links and routes from a SimGrid platform file in XML. A host is a node with one card.
	A file with _<config>_ or with traces is refused.

*--hosts* _LIST_
	The job's nodes in either file, as a hostlist of Slurm's. Otherwise it has the first ones.

## Limits

*--most-messages* _N_
	Skip an algorithm that sends more, over all ranks; 1200000 by default. A million take from 2 seconds,
	if the ranks keep in step, to about 30, and 300 MB. Up to four algorithms are simulated at once. One is also
	skipped if planning all ranks would take over 5 seconds, and over 5 µs for each of these messages.

*--timeout* _SECONDS_
	How long a planner may take for one rank; 30 by default. One that crashes or hangs is skipped.

## Output

*--svg* _FILE_
	Draw the timeline of the fastest: what each rank's processor does, and the messages. A large job shows 64 of its
	ranks.

*-o*, *--output* _FILE_
	Write rules; see below.

*--json*
	Print JSON.

# RULES

With *-o*, *--coll* is a list and *--bytes* a range such as *4K..1M*. The default is every collective whose size all
ranks know, and the barrier. For sizes that grow by eight, up to 16M, it simulates each algorithm, and then other
parameters for the best four. The choice of the rules in effect stays unless another is 5% faster.
It does so first for the level *inter_node*, with one rank a node, and then for whole calls.
That takes seconds for a hundred ranks, and minutes for several hundred; a lower *--most-messages* shortens it.

The rules hold for exactly this number of nodes and ranks. They are added to _FILE_ as *colltool tune* adds its own, so
one file can hold several shapes. A file with measured rules is refused. Every size that could be simulated gets a rule, also
where your MPI may be faster: compare with *colltool nbc-bench --rules* _FILE_.

# THE MODEL

All ranks start together, and the time is that of the last to finish. A rank has one processor, which does one thing at a
time, messages first.

- A message between nodes costs the overhead at each end, its route's latency, and its bytes on links that all messages
  share fairly. Those between two ranks follow one another, and a card sends four at a time.
- A message within a node costs 0.3 µs, and its receiver copies it at 10 GB/s. Copies and reductions run at 20 GB/s,
  and cost 15 ns for each step and 2 ns for each piece of a copy.
- A step in shared memory starts when all its ranks have come, and takes what the algorithm estimates. The estimates of
  *shm* are fitted to its counted cache traffic. Where there is none, as on two ranks, and for a *native* step, a
  planner stands in; the list of steps says so.

Things that happen within 3% of a message's time are taken together, so smaller differences mean nothing. The model
leaves out late ranks and noise, other jobs' traffic, the handshake and memory registration of long messages,
congestion control, a card's limit on messages a second, the memory bandwidth that a node's messages share,
collectives that switches or cards do themselves, and the making of plans.

# JSON

An object with *version* (1). A choice has *component*, *algorithm* and *parameters*.

*default*
	The choice of the rules in effect.

*predictions*
	From the fastest, each a choice with *seconds*, *messages*, and *steps*, which is text for people.

*skipped*
	Each a choice with its *reason*.

With *-o* it has *file* and *cells* instead: each a choice with *level*, *collective*, *bytes* and *seconds*, which is
null if nothing could be simulated.

# EXIT STATUS

0 on success, 1 for a bad file or if nothing could be simulated, and 2 for bad usage.

# EXAMPLES

```
colltool predict --coll allreduce --bytes 1M --nodes 24 --ranks-per-node 16 --network fat-tree
colltool predict --coll bcast --bytes 1M --nodes 16 --algorithm chain --svg chain.svg
colltool predict --coll alltoall --bytes 64 --topology /etc/slurm/topology.conf \\
    --hosts "$SLURM_JOB_NODELIST" --ranks-per-node 8
colltool predict --nodes 16 --ranks-per-node 8 --latency 2us --bandwidth 200Gbps -o site.yaml
```

# SEE ALSO

*colltool-algorithms*(7), *colltool-hier*(7), *colltool-plan*(1), *colltool-tune*(1), *colltool-rules*(5)
