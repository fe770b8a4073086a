/* Rounds of dup, barrier and free by the MPI_ and the PMPI_ names in turn, and what the process gains
 * meanwhile.
 *
 *   communicators [ROUNDS] */
#include "../compare/probe.h"

enum { blocks = 100 };

static double time_rounds(int rounds, int bypass) {
  PMPI_Barrier(MPI_COMM_WORLD);
  const double start = now();
  for (int round = 0; round < rounds; ++round) {
    MPI_Comm comm;
    (bypass ? PMPI_Comm_dup : MPI_Comm_dup)(MPI_COMM_WORLD, &comm);
    (bypass ? PMPI_Barrier : MPI_Barrier)(comm);
    (bypass ? PMPI_Comm_free : MPI_Comm_free)(&comm);
  }
  return (now() - start) / rounds * 1e6;
}

typedef struct {
  long resident_kib, mappings;
} Footprint;

static Footprint footprint(void) {
  Footprint own = {0, 0};
  FILE *sizes = fopen("/proc/self/statm", "r"), *maps = fopen("/proc/self/maps", "r");
  require(sizes != NULL && maps != NULL && fscanf(sizes, "%*d %ld", &own.resident_kib) == 1,
          "cannot read /proc");
  own.resident_kib *= sysconf(_SC_PAGESIZE) / 1024;
  for (int c = fgetc(maps); c != EOF; c = fgetc(maps)) own.mappings += c == '\n';
  fclose(sizes);
  fclose(maps);
  return own;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const World world = join_world();
  const int rounds = (argc > 1 ? atoi(argv[1]) : 100000) / blocks;
  require(rounds > 0, "usage: communicators [ROUNDS], with at least 100 of them");
  double time[2][blocks], ratio[blocks];
  for (int bypass = 0; bypass < 2; ++bypass) time_rounds(rounds, bypass);
  footprint(); /* Its own first call grows the process. */
  const Footprint before = footprint();
  for (int block = 0; block < blocks; ++block) {
    for (int turn = 0; turn < 2; ++turn)
      time[(block + turn) % 2][block] = time_rounds(rounds, (block + turn) % 2);
    ratio[block] = time[0][block] / time[1][block];
  }
  const Footprint after = footprint();
  long growth[] = {after.resident_kib - before.resident_kib, after.mappings - before.mappings};
  PMPI_Allreduce(MPI_IN_PLACE, growth, 2, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  if (world.rank == 0) {
    printf("%d rounds: MPI_ %.2f us, PMPI_ %.2f us a round; ratio %.2f\n", rounds * blocks,
           median_of(time[0], blocks), median_of(time[1], blocks), median_of(ratio, blocks));
    printf("most growth on a rank: %ld KiB resident, %ld mappings\n", growth[0], growth[1]);
  }
  return MPI_Finalize();
}
