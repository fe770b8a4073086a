/* Direct algorithms: state machines on shared memory that never block. The engine owns all waiting, and
 * wakes sleeping peers after any step that reports movement. */
#ifndef COLLTOOL_PLUGIN_DIRECT_H
#define COLLTOOL_PLUGIN_DIRECT_H

#include <colltool/plugin/call.h>

/* The operation of a reduction. */
typedef struct colltool_reducer colltool_reducer;
struct colltool_reducer {
  /* to = left op right, on whole packed elements at any alignment. `to` may be `left` or `right`. */
  void (*apply)(const colltool_reducer* self, void* to, const void* left, const void* right, size_t bytes);
};

/* A call with its addresses. Unless it has a packer, the core packs derived datatypes before it, and
 * unpacks them after. */
typedef struct colltool_operands {
  const void* send;
  void* recv;
  const colltool_reducer* reducer;
  colltool_call call; /* last, since it may grow */
} colltool_operands;

/* A communicator whose ranks share a node, and the host's services for it. */
typedef struct colltool_team colltool_team;
struct colltool_team {
  size_t size;
  int32_t ranks;
  int32_t rank;
  int32_t oversubscribed; /* the node has more ranks than processors; the same on all ranks */
  /* Maps the region that `name` stands for: `bytes` for each rank, aligned to 128 and near that rank,
   * of which the first `zeroed_bytes` start as zero. Fills bases[0 .. ranks). Call it from `prepare`,
   * once for each name. It never waits for a peer; it returns 0, or nonzero on all ranks alike. */
  int (*memory)(const colltool_team*, const char* name, size_t bytes, size_t zeroed_bytes, void** bases);
  /* Single copy between address spaces. Both return 0 or an errno value. */
  int (*read_peer)(const colltool_team*, int32_t peer, void* to, uint64_t address, size_t bytes);
  int (*write_peer)(const colltool_team*, int32_t peer, uint64_t address, const void* from, size_t bytes);
  /* A copy whose stores bypass the cache, and are visible before any later store. */
  void (*copy_streaming)(void* to, const void* from, size_t bytes);
  /* Where the ranks are: by last-level cache, NUMA node and package, as far as those differ and are known, or
   * by the setting `levels`. group_of[level][rank] numbers the groups from 0 in the order of their lowest
   * ranks. Each level's groups lie within those of the next. */
  int32_t levels;
  const int32_t* const* group_of;
  /* Where to start counters that grow with every run, the same on all ranks. It is 0 in a job; the verifier
   * gives values shortly before a narrow counter would wrap. */
  uint64_t first_count;
};

typedef enum colltool_progress {
  COLLTOOL_DONE = 0,    /* and no peer needs anything more from this rank */
  COLLTOOL_MOVED = 1,   /* something happened, but there is more to do */
  COLLTOOL_WAITING = 2, /* nothing can happen until a peer acts */
  COLLTOOL_FAILED = 3   /* the ranks' sizes do not match: the call ends with MPI_ERR_TRUNCATE */
} colltool_progress;

/* `state` is what the component's `attach` made for the team. A team's direct runs follow one another,
 * in the same order on all ranks, and one thread at a time calls these. */
typedef struct colltool_direct {
  size_t size;
  /* Optional; called before the algorithm's first run on a team, perhaps during another's run. Returns
   * NULL, or on all ranks alike the reason why it cannot serve this team. */
  const char* (*prepare)(void* state);
  /* `operands` and `parameters` stay valid until the run is done. */
  colltool_progress (*start)(void* state, const colltool_operands* operands, const int64_t* parameters);
  colltool_progress (*advance)(void* state);
  /* Optional. Takes the place of a run in which this rank has no part, since its call is empty or invalid.
   * Peers whose calls differ may still start one of the component's algorithms for that collective. */
  void (*sit_out)(void* state);
} colltool_direct;

#endif
