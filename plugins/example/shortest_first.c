/* A scheduling policy: of the waiting jobs that fit, the one with the shortest estimate starts. */
#include <colltool/plugin.h>
#include <math.h>

static double length_of(const colltool_policy_job* job) {
  return job->estimate_seconds > 0 ? job->estimate_seconds : INFINITY;
}

/* One start is enough, since another round follows it. */
static void decide(colltool_policy_round* round) {
  const colltool_policy_job* best = NULL;
  for (size_t at = 0; at < round->waiting_count; ++at) {
    const colltool_policy_job* job = round->waiting[at];
    if (job->ranks <= round->free_slots && (best == NULL || length_of(job) < length_of(best))) best = job;
  }
  if (best != NULL) round->start(round, best, "it is the shortest");
}

static const colltool_policy policy = {.size = sizeof policy,
                                       .name = "shortest-first",
                                       .summary = "Rigid jobs, the shortest first",
                                       .decide = decide};
static const colltool_policy* const policies[] = {&policy, NULL};

const colltool_plugin* colltool_plugin_v1(void) {
  static const colltool_plugin plugin = {.size = sizeof plugin,
                                         .abi = COLLTOOL_PLUGIN_ABI,
                                         .name = "shortest_first",
                                         .version = "1",
                                         .policies = policies};
  return &plugin;
}
