/* recovery COLLECTIVE BYTES LATE_US RULES...: makes 300 calls on MPI_COMM_WORLD. Then it times that beside
 * one communicator for each rules file, and prints a line for each: component, algorithm and nanoseconds. */
#include "../compare/probe.h"
/* Not first, which the other must be. */
#include <colltool/colltool.h>

enum { learning_calls = 300, turns = 15, calls_a_turn = 21, most_contenders = 32 };

typedef struct {
  int rank, is_bcast, count;
  double late_seconds;
  double *input, *output;
  unsigned seed;
} Workload;

/* From the last rank's arrival to the last one's exit. */
static double time_call(Workload* work, MPI_Comm comm) {
  const double value = rand_r(&work->seed) % 1000;
  const int late_rank = rand_r(&work->seed) % 2;
  const double delay = work->late_seconds * rand_r(&work->seed) / RAND_MAX;
  for (int i = 0; i < work->count; ++i) work->input[i] = work->is_bcast && work->rank != 0 ? -1 : value;
  PMPI_Barrier(MPI_COMM_WORLD);
  double times[2] = {now()};
  for (const double until = times[0] + delay; work->rank == late_rank && times[0] < until;) times[0] = now();
  if (work->is_bcast) {
    MPI_Bcast(work->input, work->count, MPI_DOUBLE, 0, comm);
  } else {
    MPI_Allreduce(work->input, work->output, work->count, MPI_DOUBLE, MPI_SUM, comm);
  }
  times[1] = now();
  const int last = work->count - 1;
  require(work->is_bcast ? work->input[last] == value : work->output[last] == 2 * value, "a wrong result");
  PMPI_Allreduce(MPI_IN_PLACE, times, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return times[1] - times[0];
}

static void print_line(const Workload* work, MPI_Comm comm, double seconds) {
  const char *component = "", *algorithm = "";
  colltool_comm_last_choice(comm, &component, &algorithm);
  if (work->rank == 0) printf("%s/%s %.1f\n", component, algorithm, seconds * 1e9);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const World world = join_world();
  require(world.is_tight && world.ranks == 2, "this needs two ranks on one node, with a CPU for each");
  const int contenders = argc - 3;
  require(contenders >= 1 && contenders <= most_contenders, "usage: COLLECTIVE BYTES LATE_US RULES...");
  Workload work = {world.rank, strcmp(argv[1], "bcast") == 0, (int)strtol(argv[2], NULL, 10) / 8,
                   strtod(argv[3], NULL) * 1e-6};
  work.input = calloc(work.count, sizeof(double));
  work.output = calloc(work.count, sizeof(double));

  double first[calls_a_turn];
  for (int call = 0; call < calls_a_turn; ++call) first[call] = time_call(&work, MPI_COMM_WORLD);
  print_line(&work, MPI_COMM_WORLD, median_of(first, calls_a_turn));
  for (int call = calls_a_turn + 1; call < learning_calls; ++call) time_call(&work, MPI_COMM_WORLD);
  print_line(&work, MPI_COMM_WORLD, time_call(&work, MPI_COMM_WORLD));

  MPI_Comm comms[most_contenders] = {MPI_COMM_WORLD};
  for (int at = 1; at < contenders; ++at) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[at]);
    colltool_comm_attach(comms[at]);
    require(colltool_rules_load(comms[at], argv[3 + at]) == MPI_SUCCESS, "a bad rules file");
  }
  static double times[most_contenders][turns * calls_a_turn];
  for (int turn = 0; turn < turns; ++turn) {
    for (int at = 0; at < contenders; ++at) {
      for (int call = 0; call < calls_a_turn; ++call)
        times[at][turn * calls_a_turn + call] = time_call(&work, comms[at]);
    }
  }
  for (int at = 0; at < contenders; ++at)
    print_line(&work, comms[at], median_of(times[at], turns * calls_a_turn));
  free(work.input);
  free(work.output);
  return MPI_Finalize();
}
