/* Programs that use MPI Sessions; the argument names one. Rank 0 prints "passed" at its end. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
static int job_rank;

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "FAILED on rank %d: %s\n", job_rank, what);
  exit(1);
}

static MPI_Session open_session(void) {
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  return session;
}

/* Of the job's ranks from `first` to `last`, which may be -1 for the last of all. Null on the others. */
static MPI_Comm make_comm(MPI_Session session, int first, int last) {
  MPI_Group job, part;
  MPI_Comm comm = MPI_COMM_NULL;
  int ranks = 0;
  MPI_Group_from_session_pset(session, "mpi://WORLD", &job);
  MPI_Group_size(job, &ranks);
  MPI_Group_rank(job, &job_rank);
  int range[1][3] = {{first, last < 0 ? ranks - 1 : last, 1}};
  MPI_Group_range_incl(job, 1, range, &part);
  if (job_rank >= first && job_rank <= range[0][1])
    MPI_Comm_create_from_group(part, first == 0 ? "low" : "high", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free(&part);
  MPI_Group_free(&job);
  return comm;
}

/* One call in each form, the nonblocking one first, and a bcast with a derived type. */
static void use(MPI_Comm comm) {
  int ranks = 0, rank = 0, one = 1, sums[3] = {0};
  MPI_Request requests[2];
  MPI_Comm_size(comm, &ranks);
  MPI_Comm_rank(comm, &rank);
  MPI_Iallreduce(&one, &sums[0], 1, MPI_INT, MPI_SUM, comm, &requests[0]);
  MPI_Allreduce(&one, &sums[1], 1, MPI_INT, MPI_SUM, comm);
  MPI_Allreduce_init(&one, &sums[2], 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[1]);
  MPI_Start(&requests[1]);
  MPI_Status statuses[2];
  MPI_Waitall(2, requests, statuses);
  MPI_Request_free(&requests[1]);
  require(sums[0] == ranks && sums[1] == ranks && sums[2] == ranks, "a sum is wrong");

  MPI_Datatype ends;
  int values[3] = {rank, rank, rank};
  MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
  MPI_Type_commit(&ends);
  MPI_Bcast(values, 1, ends, 0, comm);
  MPI_Type_free(&ends);
  require(values[0] == 0 && values[1] == rank && values[2] == 0, "the bcast is wrong");
}

static void use_and_free(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) return;
  MPI_Comm child;
  use(comm);
  MPI_Comm_split(comm, 0, 0, &child);
  use(child);
  MPI_Comm_free(&child);
  MPI_Comm_free(&comm);
}

static void whole_job(void) {
  MPI_Session session = open_session();
  use_and_free(make_comm(session, 0, -1));
  use_and_free(make_comm(session, 0, -1));
  MPI_Session_finalize(&session);
}

static void parts_first(int ends_with_all) {
  MPI_Session session = open_session();
  use_and_free(make_comm(session, 0, 1));
  use_and_free(make_comm(session, 1, 2));
  if (ends_with_all) use_and_free(make_comm(session, 0, -1));
  MPI_Session_finalize(&session);
}

static void first_session_ends_first(void) {
  MPI_Session first = open_session(), second = open_session();
  use_and_free(make_comm(first, 0, -1));
  MPI_Comm later = make_comm(second, 0, -1);
  MPI_Session_finalize(&first);
  use_and_free(later);
  MPI_Session_finalize(&second);
}

static void around_the_world_model(void) {
  MPI_Session session = open_session();
  use_and_free(make_comm(session, 0, -1));
  MPI_Init(NULL, NULL);
  use(MPI_COMM_WORLD);
  MPI_Finalize();
  MPI_Session_finalize(&session);
}

static void within_the_world_model(void) {
  MPI_Init(NULL, NULL);
  whole_job();
  use(MPI_COMM_WORLD);
  MPI_Finalize();
}

int main(int argc, char** argv) {
  const char* name = argc > 1 ? argv[1] : "";
  if (strcmp(name, "whole_job") == 0) {
    whole_job();
  } else if (strcmp(name, "twice") == 0) {
    whole_job();
    whole_job();
  } else if (strcmp(name, "parts_first") == 0 || strcmp(name, "parts_only") == 0) {
    parts_first(strcmp(name, "parts_first") == 0);
  } else if (strcmp(name, "first_session_ends_first") == 0) {
    first_session_ends_first();
  } else if (strcmp(name, "around_the_world_model") == 0) {
    around_the_world_model();
  } else {
    require(strcmp(name, "within_the_world_model") == 0, "there is no such program");
    within_the_world_model();
  }
  if (job_rank == 0) puts("passed");
  return 0;
}
#else
int main(void) {
  puts("no Sessions");
  return 0;
}
#endif
