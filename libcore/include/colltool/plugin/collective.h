/* Collective components: named sets of algorithms that rules can choose. */
#ifndef COLLTOOL_PLUGIN_COLLECTIVE_H
#define COLLTOOL_PLUGIN_COLLECTIVE_H

#include <colltool/plugin/direct.h>
#include <colltool/plugin/planner.h>

/* Preconditions. Dispatch, rules-check and the verifier all read them. */
enum {
  COLLTOOL_NEEDS_COMMUTATIVE = 1 << 0,
  COLLTOOL_NEEDS_POWER_OF_TWO = 1 << 1, /* ranks */
  COLLTOOL_NEEDS_ONE_NODE = 1 << 2,     /* implied for direct algorithms, as is shared memory */
  COLLTOOL_NEEDS_SINGLE_COPY = 1 << 3,
  /* The plan has subgroup steps, so it serves whole communicators only and never a level. */
  COLLTOOL_USES_SUBGROUPS = 1 << 4,
  /* The planner never reads colltool_shape.group_of, so those tables of all ranks need not be made. */
  COLLTOOL_IGNORES_GROUP_OF = 1 << 5,
  /* The direct algorithm can use colltool_call.packer, so a buffer with gaps need not be copied whole. */
  COLLTOOL_TAKES_PACKER = 1 << 6,
  /* The direct algorithm uses what the reducer writes only as one later operand, or leaves it in recv. The
   * core may then put the reductions off, and so serve a user's operation at any thread level. */
  COLLTOOL_REDUCES_FOR_ITSELF = 1 << 7,
  /* Ranks combine the operands in different orders, so it serves only reductions that never round: predefined
   * operations, but for floating-point sums and products. */
  COLLTOOL_NEEDS_EXACT = 1 << 8
};

/* Inclusive bounds; a maximum of 0 means none. Bytes are the message size as rules count it. */
typedef struct colltool_bounds {
  uint64_t min_ranks, max_ranks;
  uint64_t min_bytes, max_bytes;
} colltool_bounds;

typedef struct colltool_parameter {
  size_t size;
  const char* name;
  const char* summary;
  int64_t default_value, min_value, max_value;
  int32_t is_bytes; /* written and shown with units, as in 64K */
} colltool_parameter;

/* The ranks of a communicator that lies on one node. */
typedef struct colltool_node_shape {
  size_t size;
  int32_t ranks;
  int32_t caches, packages; /* over which they are spread; 1 if that is not known */
  int32_t oversubscribed;
} colltool_node_shape;

/* One algorithm for one collective, in its blocking, nonblocking and persistent forms. */
typedef struct colltool_algorithm {
  size_t size;
  colltool_collective collective;
  const char* name;
  const char* summary;
  const colltool_parameter* const* parameters; /* NULL, or ends with NULL */
  uint32_t needs;                              /* the flags above */
  colltool_bounds limits;                      /* outside these it cannot run */
  uint64_t max_element_bytes;                  /* 0: no limit */
  /* A rule that names only the component gets the first listed algorithm that suits the call and can
   * run, or else the first that can run. */
  colltool_bounds suits;
  colltool_planner plan; /* exactly one of these two */
  const colltool_direct* direct;
  /* Optional, and pure: about how many nanoseconds a call takes on one node, or 0 for no opinion. The
   * algorithm with the least goes first, whatever `suits` says. */
  uint64_t (*estimate)(const colltool_node_shape* shape, uint64_t bytes);
} colltool_algorithm;

typedef struct colltool_component {
  size_t size;
  const char* name;
  const char* summary;
  const colltool_algorithm* const* algorithms; /* ends with NULL */
  /* For direct algorithms: make and free the component's state for a team, which outlives it. */
  void* (*attach)(const colltool_team* team);
  void (*detach)(void* state);
} colltool_component;

#endif
