/* rules_api GOOD-FILE BAD-FILE: each rank prints what serves a broadcast after each change of rules. */
#include <colltool/colltool.h>

static void broadcast_after(const char* step, int code, MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  int value = rank == 0 ? 7 : 0;
  colltool_bcast(&value, 1, MPI_INT, 0, comm);
  const char* component = NULL;
  const char* algorithm = NULL;
  colltool_comm_last_choice(comm, &component, &algorithm);
  const char* outcome = code == MPI_SUCCESS ? "ok" : code == MPI_ERR_FILE ? "invalid" : "other";
  printf("%s: %s %d %s %s\n", step, outcome, value, component, algorithm);
  fflush(stdout);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int code = colltool_init();
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  broadcast_after("start", code, copy);
  broadcast_after("load", colltool_rules_load(MPI_COMM_WORLD, rank == 0 ? argv[1] : "unused"), copy);
  if (rank == 1) colltool_rules_dump(MPI_COMM_WORLD, stderr);
  broadcast_after("free", colltool_rules_free(MPI_COMM_WORLD), copy);
  broadcast_after("again", colltool_rules_load(MPI_COMM_WORLD, argv[1]), MPI_COMM_WORLD);
  broadcast_after("bad", colltool_rules_load(MPI_COMM_WORLD, argv[2]), MPI_COMM_WORLD);
  MPI_Comm_free(&copy);
  MPI_Finalize();
  return 0;
}
