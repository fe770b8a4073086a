/* Scheduling policies: they choose which jobs pset-run starts and resizes. See colltool-plugin(3).
 *
 * The pointers that a policy gets last only for the call. Times are seconds since pset-run started. */
#ifndef COLLTOOL_PLUGIN_POLICY_H
#define COLLTOOL_PLUGIN_POLICY_H

#include <stddef.h>
#include <stdint.h>

/* Why a change should be made whatever it gains. A higher one goes first. */
enum {
  COLLTOOL_DUTY_NONE = 0,
  COLLTOOL_DUTY_PROGRAM = 1, /* the program asks to shrink, or is outside its own bounds */
  COLLTOOL_DUTY_COMMAND = 2  /* `pset-run resize` */
};

/* A change that a job's limits allow. It comes in arrays, so its layout is final. */
typedef struct colltool_policy_change {
  double gain;   /* by the job's models, times its priority; negative for a loss */
  int32_t ranks; /* the size afterwards */
  int32_t duty;
} colltool_policy_change;

typedef struct colltool_policy_job {
  size_t size;
  const char* name;
  int32_t ranks; /* the size at which it starts, or which it has once a change under way is made */
  double priority;
  double arrival_seconds;
  double start_seconds;    /* 0 while it waits */
  double estimate_seconds; /* how long its user expects it to run; 0 if unknown */
  const colltool_policy_change* changes;
  size_t change_count;
} colltool_policy_job;

/* The jobs as they are now, and what a policy can do with them. Each `why` is for the log, or NULL. */
typedef struct colltool_policy_round colltool_policy_round;
struct colltool_policy_round {
  size_t size;
  double now_seconds;
  int32_t slots;
  int32_t free_slots; /* kept up to date by the functions below */
  const colltool_policy_job* const* running;
  size_t running_count;
  const colltool_policy_job* const* waiting; /* in the order of arrival */
  size_t waiting_count;
  /* These two return 1, or 0 if it cannot be done yet. Slots that a shrink gives up are free only in a later
   * round, once the job has made it. `change` is an index into the job's changes. */
  int32_t (*start)(colltool_policy_round* round, const colltool_policy_job* job, const char* why);
  int32_t (*resize)(colltool_policy_round* round, const colltool_policy_job* job, size_t change,
                    const char* why);
  /* Says why a job is left as it is. */
  void (*explain)(colltool_policy_round* round, const colltool_policy_job* job, const char* why);
};

typedef struct colltool_policy {
  size_t size;
  const char* name; /* for --policy, in any letter case */
  const char* summary;
  int32_t resizes; /* if 0, jobs have no spares and no changes */
  /* Called when a job has arrived, started, changed its size or its wishes, or ended. */
  void (*decide)(colltool_policy_round* round);
} colltool_policy;

#endif
