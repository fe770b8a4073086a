colltool-mpich(5)

# NAME

colltool-mpich - MPICH's JSON selection files, as colltool checks and writes them

# DESCRIPTION

MPICH chooses its collective algorithms by a tree, which a JSON file can replace. It checks little: a slip ends in
a crash, a hang, or wrong data with no message. *colltool rules-check* finds such slips, *colltool rules-dump* shows
which calls reach each algorithm, and *colltool tune --host-rules* writes a file from measurements. The format's name
is *mpich-json*, and the targets are *mpich-4.0* and *mpich-5.0*.

colltool itself does not obey these files. Given to MPICH, they steer programs that run without colltool, and the
component *native*.

## Layers

*MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE*
	The device's tree, with leaves *composition=MPIDI\_...*

*MPIR_CVAR_CH4_POSIX_COLL_SELECTION_TUNING_JSON_FILE*
	That of its shared memory, with leaves *algorithm=MPIDI_POSIX\_...*

*MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE*
	The generic tree, with leaves *algorithm=MPIR\_...*

colltool tells the layer from the leaves. The device CH4 decides first. It may run a blocking barrier, bcast, reduce,
allreduce or scan in shared memory, or in steps on parts of the communicator; the generic tree then does not
decide the call. *MPIR_CVAR_DEVICE_COLLECTIVES=none* turns that off for all calls. MPICH 4.0 never opens the POSIX file.

A generic file replaces the whole built-in tree. It needs all 44 collectives: the 22 of *colltool-rules*(5), and each
again with *i* before its name, which also governs the persistent form. A device's file may leave calls out.

# KEYS

```
{"collective=bcast": {
  "comm_type=intra": {
    "avg_msg_size<=8192": {"algorithm=MPIR_Bcast_intra_binomial": {}},
    "avg_msg_size=any": {"algorithm=MPIR_Bcast_intra_scatter_ring_allgather": {}}},
  "comm_type=inter": {"algorithm=MPIR_Bcast_inter_remote_send_local_bcast": {}}},
 ...
```

Every value is an object. Keys are tried in order, the first true one is entered, and there is no way back. Spaces in
keys, comments as in C++, and trailing commas are allowed; a byte-order mark is not. Objects nest at most 32 deep.

*collective=*_NAME_
	At the top, with no other keys beside it.

*comm_type=intra*, *comm_type=inter*
	The kind of communicator.

*comm_size<=*_N_, *comm_size<*_N_, *comm_size=pow2*, *comm_size=node_comm_size*
	Its ranks; the last means that they are on one node. After a test of the call, *<* acts as *<=*.

*comm_avg_ppn<=*_N_
	Its mean ranks per node. 5.0 also has *<*.

*comm_hierarchy=parent*, *=node*, *=node_roots*, *=flat*
	A program's communicator is a parent unless each of its ranks is alone on a node. In 5.0, the other three all
	mean "no parent".

*avg_msg_size<=*_N_, *avg_msg_size<*_N_
	Count x type size, for bcast, reduce, allreduce and alltoall.

*total_msg_size<=*_N_, *total_msg_size<*_N_
	Ranks times that, also for allgather and reduce_scatter_block; all blocks for allgatherv and reduce_scatter. For
	alltoallv and alltoallw it is what one rank sends, and for gather and scatter elements, not bytes, so there ranks
	can disagree. It counts elements for ireduce_scatter_block too.

*count<=*_N_, *count<pow2*
	For bcast (not ibcast), the allgathers and all reductions but the scans. *pow2* is the largest power of two that is
	not above the ranks.

*is_commutative*, *is_op_built_in*, *is_sendbuf_inplace*, *is_block_regular*, each *=yes* or *=no*
	The first is for all reductions but the scans, the second for reduce and allreduce, the third for the alltoalls,
	and the last for reduce_scatter.

*is_node_consecutive*, *is_multi_threaded*, each *=yes* or *=no*
	For all collectives.

*comm_size=any*, *comm_hierarchy=any*, *avg_msg_size=any*, *total_msg_size=any*, *count=any*
	Always true, after whatever test, and must come last. 5.0 also takes *any*, and every key that ends in *=any*.

*algorithm=MPIR\_*_Collective_*\_*_KIND_*\_*_NAME_
	A leaf, alone in its object. _KIND_ is *intra*, *inter* or *allcomm*. Its parameters are keys inside it, as in
	*{"k=2": {}}*, and have no defaults. For a name that does not exist, *rules-check* gives the nearest or lists all.

_N_ is a decimal number of 32 bits, without units. There is no *>*. A key with a number, *pow2* or *node_comm_size* must
be followed by another.

MPICH does not test whether an algorithm can serve a call, so the tree must: a power of two of ranks, a commutative or
built-in operation, enough elements, in place or not, a parent communicator. *rules-check* follows all calls down the
tree, and names those that reach such an algorithm unguarded, or reach none. That is an error, or a warning if only
calls on intercommunicators do.

# SEE ALSO

*colltool-rules-check*(1), *colltool-rules-dump*(1), *colltool-tune*(1), *colltool-rules*(5)
