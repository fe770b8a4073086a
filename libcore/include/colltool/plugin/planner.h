/* Planners: pure functions that write down one rank's steps. */
#ifndef COLLTOOL_PLUGIN_PLANNER_H
#define COLLTOOL_PLUGIN_PLANNER_H

#include <colltool/plugin/call.h>

typedef enum colltool_buffer {
  COLLTOOL_SEND_BUFFER = 0,
  COLLTOOL_RECV_BUFFER = 1,
  COLLTOOL_SCRATCH = 2,
  COLLTOOL_SEGMENT_SCRATCH = 3
} colltool_buffer;

typedef struct colltool_place {
  colltool_buffer buffer;
  int64_t offset;
} colltool_place;

/* Whose rules choose the algorithm of a collective step. */
typedef enum colltool_level { COLLTOOL_INTRA_NODE = 0, COLLTOOL_INTER_NODE = 1 } colltool_level;

/* A collective on a subgroup. It has the operation, and so the element size, of the plan's own call. */
typedef struct colltool_subgroup_step {
  size_t size;
  int32_t group;             /* from `group` or `listed_group` */
  const colltool_call* call; /* ranks and blocks count within the group */
  colltool_place send;
  colltool_place recv;
  /* Set on all members or none: the step runs alone, between two fences, so that a blocking call may
   * use the host MPI's blocking collective for it. Not for plans that repeat. */
  int32_t alone;
} colltool_subgroup_step;

/* Write the steps in an order in which they could run one after another. The builder derives what may
 * overlap: a step waits only for earlier steps that touch its bytes (unless both only read them), and
 * for fences. Messages between two ranks match in the order written, and so do the collectives of one
 * group. A send may wait for its receive. A call that is wrong spoils the plan, and the core says why. */
typedef struct colltool_builder colltool_builder;
struct colltool_builder {
  size_t size;
  /* Cuts every step into pieces of `segment_bytes` (a multiple of the element size): the plan runs once
   * for each piece, `window` pieces at a time. Steps that share bytes must share them from the same
   * start. Subgroup steps must be bcast, reduce, allreduce, scan or exscan. Call this first, if at all. */
  void (*repeat)(colltool_builder*, uint64_t segment_bytes, int32_t window);
  /* Temporary memory. In a plan that repeats, only a window's worth of it exists. Bytes that nothing
   * has written may travel as padding, but must not be reduced or reach the recv buffer. */
  colltool_place (*scratch)(colltool_builder*, uint64_t bytes);
  void (*send)(colltool_builder*, int32_t peer, colltool_place from, uint64_t bytes);
  void (*recv)(colltool_builder*, int32_t peer, colltool_place to, uint64_t bytes);
  /* to = left op right. `to` may be `left` or `right`, but overlap them in no other way. */
  void (*reduce)(colltool_builder*, colltool_place to, colltool_place left, colltool_place right,
                 uint64_t bytes);
  void (*copy)(colltool_builder*, colltool_place to, colltool_place from, uint64_t bytes);
  /* Later steps wait for all earlier ones. */
  void (*fence)(colltool_builder*);
  /* Names a subgroup that holds this rank; all members give the same list, level and channel. The
   * collectives of one group run in turn, so stages that should overlap take different channels. They
   * go from 0 to 5, and two groups of one level and channel may share no more than one rank. */
  int32_t (*group)(colltool_builder*, const int32_t* members, int32_t count, colltool_level level,
                   int32_t channel);
  void (*collective)(colltool_builder*, const colltool_subgroup_step* step);
  /* As `group`, for a list from the shape. Its cost does not grow with the number of members. */
  int32_t (*listed_group)(colltool_builder*, const colltool_rank_list* members, colltool_level level,
                          int32_t channel);
  /* Spoils the plan, and gives the user the reason, which is copied. */
  void (*fail)(colltool_builder*, const char* reason);
  /* From here on, four or more copies in a row of one size up to 1 KiB, at even distances, become one step.
   * That is far cheaper, but it counts as touching the bytes between its pieces too. */
  void (*join_copies)(colltool_builder*);
};

/* `parameters` has a value for each that the algorithm declares. Returns 0, or nonzero on failure. */
typedef int (*colltool_planner)(colltool_builder* builder, const colltool_shape* shape,
                                const colltool_call* call, const int64_t* parameters);

#endif
