/* Sums in every kind and form whose terms no order of plain additions gets right. It prints what is not
 * exact. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

enum { most = 3000, ranks = 3 };
static double terms[ranks * most], sums[ranks * most];
static int rank, checked;

/* 1 + 2^-53 is a tie, which the third term decides. The three are dealt in turn. */
static double term_of(int its_rank, int index) {
  static const double parts[] = {1, 0x1p-53, 0x1p-200};
  return parts[(its_rank + index) % ranks] * (1 << index % 8);
}

static double sum_of(int summed, int index) {
  if (summed == ranks) return (1 + 0x1p-52) * (1 << index % 8);
  return term_of(0, index) + (summed == 2 ? term_of(1, index) : 0);
}

static void note(const char* name, int is_exact) {
  ++checked;
  if (!is_exact) printf("inexact %s\n", name);
}

static void check(const char* name, int summed, int first, int count) {
  int is_exact = 1;
  for (int at = 0; summed > 0 && at < count; ++at) is_exact &= sums[at] == sum_of(summed, first + at);
  note(name, is_exact);
  memcpy(sums, terms, sizeof terms);
}

static void sum_in_every_way(MPI_Comm comm, int count) {
  const int counts[] = {count, 0, 2 * count}, firsts[] = {0, count, count};
  MPI_Request request;
  MPI_Iallreduce(terms, sums, count, MPI_DOUBLE, MPI_SUM, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check("iallreduce", ranks, 0, count);
  MPI_Allreduce(MPI_IN_PLACE, sums, count, MPI_DOUBLE, MPI_SUM, comm);
  check("allreduce", ranks, 0, count);
  MPI_Reduce(rank == 2 ? MPI_IN_PLACE : terms, rank == 2 ? sums : NULL, count, MPI_DOUBLE, MPI_SUM, 2, comm);
  check("reduce", rank == 2 ? ranks : 0, 0, count);
  MPI_Scan(terms, sums, count, MPI_DOUBLE, MPI_SUM, comm);
  check("scan", rank + 1, 0, count);
  MPI_Exscan(MPI_IN_PLACE, sums, count, MPI_DOUBLE, MPI_SUM, comm);
  check("exscan", rank, 0, count);
  MPI_Reduce_scatter_block(MPI_IN_PLACE, sums, count, MPI_DOUBLE, MPI_SUM, comm);
  check("reduce_scatter_block", ranks, rank * count, count);
  MPI_Ireduce_scatter(MPI_IN_PLACE, sums, counts, MPI_DOUBLE, MPI_SUM, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check("ireduce_scatter", ranks, firsts[rank], counts[rank]);
  MPI_Allreduce(terms, sums, count / 2, MPI_C_DOUBLE_COMPLEX, MPI_SUM, comm);
  check("complex", ranks, 0, count / 2 * 2);
  MPI_Allreduce_init(MPI_IN_PLACE, sums, count, MPI_DOUBLE, MPI_SUM, comm, MPI_INFO_NULL, &request);
  for (int start = 0; start < 2; ++start) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check("allreduce_init", ranks, 0, count);
  }
  MPI_Request_free(&request);
}

static void sum_other_types(void) {
  float narrow = rank == 0 ? 1 : rank == 1 ? 0x1p-24F : 0x1p-90F;
  long double wide = rank == 1 ? 3 : (1 - rank) * 0x1p900L;
  int whole = rank;
  MPI_Allreduce(MPI_IN_PLACE, &narrow, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &wide, 1, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &whole, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  note("float", narrow == 1 + 0x1p-23F);
  note("long double", wide == 3);
  note("int", whole == 3);
}

static void sum_between_groups(void) {
  MPI_Comm half, between;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 0, &between);
  MPI_Allreduce(terms, sums, 1, MPI_DOUBLE, MPI_SUM, between);
  MPI_Comm_free(&between);
  MPI_Comm_free(&half);
}

int main(int argc, char** argv) {
  MPI_Comm unseen;
  MPI_Group all;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int at = 0; at < ranks * most; ++at) terms[at] = term_of(rank, at);
  sum_in_every_way(MPI_COMM_WORLD, most);
  /* No blocking call has set this one up at its first sum. */
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Comm_create_group(MPI_COMM_WORLD, all, 0, &unseen);
  sum_in_every_way(unseen, 3);
  MPI_Comm_free(&unseen);
  MPI_Group_free(&all);
  sum_other_types();
  if (argc > 1) sum_between_groups();
  if (rank == 0) printf("checked %d\n", checked);
  return MPI_Finalize();
}
