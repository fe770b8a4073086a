/* A collective call as algorithms see it: packed bytes, with no datatypes and no addresses. */
#ifndef COLLTOOL_PLUGIN_CALL_H
#define COLLTOOL_PLUGIN_CALL_H

#include <stddef.h>
#include <stdint.h>

/* The numbers are those of Open MPI's rules files. */
typedef enum colltool_collective {
  COLLTOOL_ALLGATHER = 0,
  COLLTOOL_ALLGATHERV = 1,
  COLLTOOL_ALLREDUCE = 2,
  COLLTOOL_ALLTOALL = 3,
  COLLTOOL_ALLTOALLV = 4,
  COLLTOOL_ALLTOALLW = 5,
  COLLTOOL_BARRIER = 6,
  COLLTOOL_BCAST = 7,
  COLLTOOL_EXSCAN = 8,
  COLLTOOL_GATHER = 9,
  COLLTOOL_GATHERV = 10,
  COLLTOOL_REDUCE = 11,
  COLLTOOL_REDUCE_SCATTER = 12,
  COLLTOOL_REDUCE_SCATTER_BLOCK = 13,
  COLLTOOL_SCAN = 14,
  COLLTOOL_SCATTER = 15,
  COLLTOOL_SCATTERV = 16,
  COLLTOOL_NEIGHBOR_ALLGATHER = 17,
  COLLTOOL_NEIGHBOR_ALLGATHERV = 18,
  COLLTOOL_NEIGHBOR_ALLTOALL = 19,
  COLLTOOL_NEIGHBOR_ALLTOALLV = 20,
  COLLTOOL_NEIGHBOR_ALLTOALLW = 21
} colltool_collective;

/* One rank's part of a buffer. Blocks may come in any order, with gaps, and before the buffer's start. */
typedef struct colltool_block {
  int64_t offset;
  uint64_t bytes;
} colltool_block;

/* The edges of a communicator's topology at one rank, without those to MPI_PROC_NULL. A rank may occur
 * several times, and may be this one: the n-th block for a rank is that rank's n-th block from this one.
 * Targets are sorted by (target - rank) mod ranks, and sources by (rank - source) mod ranks. */
typedef struct colltool_neighbors {
  size_t size;
  int32_t target_count, source_count;
  const int32_t* targets;
  const int32_t* sources;
} colltool_neighbors;

/* The way into a buffer with gaps, for a direct algorithm that declares COLLTOOL_TAKES_PACKER. Offsets count
 * packed bytes, as blocks do, and a range must lie within one uneven block. The functions work for both
 * buffers, but are needed only for one whose address is NULL. */
typedef struct colltool_packer colltool_packer;
struct colltool_packer {
  size_t size;
  /* In the alltoall family: the block from a rank replaces the block for it, so pack a range before
   * unpacking the same range. This rank's own block stays as it is. */
  int32_t is_in_place;
  void (*pack)(const colltool_packer*, int32_t from_recv, int64_t offset, void* to, size_t bytes);
  void (*unpack)(const colltool_packer*, int64_t recv_offset, const void* from, size_t bytes);
  void (*copy)(const colltool_packer*, int64_t recv_offset, int64_t send_offset, size_t bytes);
};

/* There are two buffers, "send" and "recv".
 *
 *   collective             `bytes` is               blocks, one for each rank
 *   barrier                0
 *   bcast                  the message (in recv)
 *   reduce, allreduce,     the vector
 *     scan, exscan
 *   gather, scatter,       one rank's block
 *     allgather, alltoall,
 *     reduce_scatter_block
 *   gatherv                this rank's block        recv_blocks, at the root only
 *   scatterv               this rank's block        send_blocks, at the root only
 *   allgatherv             this rank's block        recv_blocks
 *   alltoallv, alltoallw   0                        send_blocks and recv_blocks
 *   reduce_scatter         this rank's block        send_blocks, in rank order from 0 with no gaps
 *   all five neighbor_     0                        instead one of send_blocks for each target, and one
 *                                                   of recv_blocks for each source. In the allgathers
 *                                                   all of send_blocks are the same
 *
 * `in_place` is this rank's own affair. A reduction then has its input in recv; a gather of any kind
 * has this rank's block in its place in recv; the root of a scatter receives nothing. It is never set
 * for the alltoall and reduce_scatter families, where the core makes a copy or gives a packer instead.
 *
 * Regular collectives with no data never reach an algorithm; single blocks of the others may be empty. */
typedef struct colltool_call {
  size_t size;
  colltool_collective collective;
  int32_t root; /* 0 where there is none */
  int32_t in_place;
  int32_t commutative;    /* 1 unless this is a reduction whose operands must stay in rank order */
  uint64_t element_bytes; /* a reduction may be cut only at multiples of this; otherwise 1 */
  uint64_t bytes;
  const colltool_block* send_blocks;
  const colltool_block* recv_blocks;
  const colltool_packer* packer;       /* NULL unless this rank needs it */
  const colltool_neighbors* neighbors; /* NULL but for the neighborhood collectives */
} colltool_call;

/* Ranks that colltool has listed; see nth_members below. Both functions return -1 if there is no answer. */
typedef struct colltool_rank_list colltool_rank_list;
struct colltool_rank_list {
  size_t size;
  int32_t count;
  int32_t (*at)(const colltool_rank_list*, int32_t index);
  int32_t (*index_of)(const colltool_rank_list*, int32_t rank);
};

/* One way to divide all ranks into groups. Groups count from 0 in the order of their lowest ranks, and a
 * group's members count from 0 in rank order. For an argument out of range, a function returns -1 or NULL. */
typedef struct colltool_grouping colltool_grouping;
struct colltool_grouping {
  size_t size;
  int32_t groups;
  int32_t smallest, largest; /* ranks in one group */
  int32_t is_consecutive;    /* every group is a range of ranks */
  int32_t (*group_of)(const colltool_grouping*, int32_t rank);
  int32_t (*group_size)(const colltool_grouping*, int32_t group);
  int32_t (*member)(const colltool_grouping*, int32_t group, int32_t n);
  /* The n-th member of each group in turn, where it has one that lies in this `group` of `within`, which
   * is a grouping of the same shape. The list is made once for a communicator and then remembered. The
   * result is also NULL if memory runs out. */
  const colltool_rank_list* (*nth_members)(const colltool_grouping*, int32_t n,
                                           const colltool_grouping* within, int32_t group);
};

/* The ranks of a communicator, and where they are. */
typedef struct colltool_shape {
  size_t size;
  int32_t ranks;
  int32_t rank;
  /* Nested ways to group the ranks, innermost first; the last is by node, so there is at least one.
   * group_of[level][rank] numbers the groups from 0, in the order of their lowest ranks. It is
   * NULL for an algorithm that declares COLLTOOL_IGNORES_GROUP_OF. */
  int32_t levels;
  const int32_t* const* group_of;
  /* The same levels, with no table of all ranks behind them. */
  const colltool_grouping* const* groupings;
  const colltool_grouping* runs;    /* consecutive ranks on one node, for operations that do not commute */
  const colltool_grouping* singles; /* a group for each rank */
  const colltool_grouping* whole;   /* one group of all ranks */
  /* Whole nodes, by the leaf switch above them. Those whose switch is not known form one group. */
  const colltool_grouping* switches;
} colltool_shape;

#endif
