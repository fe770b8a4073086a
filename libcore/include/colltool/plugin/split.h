/* Split strategies: pure functions from a rank's place in a machine to its group. colltool exchanges the
 * answers and makes the communicators. See colltool-split(7). */
#ifndef COLLTOOL_PLUGIN_SPLIT_H
#define COLLTOOL_PLUGIN_SPLIT_H

#include <stddef.h>
#include <stdint.h>

struct hwloc_topology;
struct hwloc_bitmap_s;

/* What the answer to a hint depends on. The other fields of the query are zero. */
enum {
  COLLTOOL_SPLIT_USES_MACHINE = 1,
  /* With this, equal keys on different nodes are one group; without it, groups stay within a node. */
  COLLTOOL_SPLIT_USES_NETWORK = 2
};

/* One rank's place. It lasts until the function that receives it returns. */
typedef struct colltool_split_query {
  size_t size;
  const char* hint;

  /* COLLTOOL_SPLIT_USES_MACHINE. Both are read-only. */
  struct hwloc_topology* topology;      /* with devices, instruction caches and forbidden CPUs */
  const struct hwloc_bitmap_s* binding; /* within the topology's CPUs, and never empty */

  /* COLLTOOL_SPLIT_USES_NETWORK */
  const char* host;
  uint64_t node;               /* equal on just the ranks of one node, even where host names repeat */
  const char* const* switches; /* those above the node, from the leaf up; "" for a level with none */
  size_t switch_levels;
  const char* why_no_switches; /* set if switch_levels is 0 */
} colltool_split_query;

/* How a strategy answers. All texts are copied. */
typedef struct colltool_split_reply {
  size_t size;
  /* Ranks with equal keys form a group. Call it more than once if several groups suit equally: the ranks
   * that name the same ones are shared out evenly among them, in rank order. */
  void (*group)(struct colltool_split_reply* reply, uint64_t key, const char* name);
  /* Merges groups, in the order of their names ("n9" before "n10"), until each has this many ranks. If all
   * together have fewer, their ranks get none. */
  void (*at_least)(struct colltool_split_reply* reply, uint64_t ranks);
  /* The rank gets MPI_COMM_NULL. `remedy` may be NULL. */
  void (*none)(struct colltool_split_reply* reply, const char* reason, const char* remedy);
  /* For `list`: a hint that works here. `cpus` are those of the one thing that it names, or NULL. */
  void (*offer)(struct colltool_split_reply* reply, const char* hint, const char* meaning,
                const struct hwloc_bitmap_s* cpus);
} colltool_split_reply;

/* Any thread may call these functions, several at once. */
typedef struct colltool_split_strategy {
  size_t size;
  const char* name;
  const char* summary;
  /* HWLOC_API_VERSION, if it uses the machine. It gets no topology from an hwloc of another major version. */
  uint32_t hwloc_api_version;
  /* Optional, ending with NULL: typical hints, for suggestions after a misspelling. */
  const char* const* spellings;
  /* 0 if the hint is not this strategy's, or else COLLTOOL_SPLIT_USES_ bits. The first to accept serves. */
  uint32_t (*accepts)(const char* hint);
  void (*place)(const colltool_split_query* query, colltool_split_reply* reply);
  /* Optional. The query is complete but for its hint, which is "". */
  void (*list)(const colltool_split_query* query, colltool_split_reply* reply);
} colltool_split_strategy;

#endif
