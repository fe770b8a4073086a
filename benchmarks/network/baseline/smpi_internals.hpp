// The functions of SimGrid 3.32 that we call or stand in for. It exports them, but installs no header for
// them.
#pragma once

#include <smpi/smpi.h>

#include <vector>

#pragma GCC visibility push(default)
namespace simgrid::smpi {

class [[gnu::visibility("default")]] Group {
 public:
  long actor(int rank) const;
};

class [[gnu::visibility("default")]] Comm {
 public:
  int rank() const;
  MPI_Group group();
  void init_smp();
  MPI_Comm get_intra_comm() const;
  MPI_Comm get_leaders_comm() const;
};

class [[gnu::visibility("default")]] Datatype {
 public:
  static int copy(const void*, int, MPI_Datatype, void*, int, MPI_Datatype);
};

class [[gnu::visibility("default")]] Op {
 public:
  void apply(const void*, void*, const int*, MPI_Datatype) const;
};

class [[gnu::visibility("default")]] Status {
 public:
  static int get_count(const MPI_Status*, const Datatype*);
};

class [[gnu::visibility("default")]] Request {
 public:
  static MPI_Request isend_init(const void*, int, MPI_Datatype, int, int, MPI_Comm);
  static MPI_Request irecv_init(void*, int, MPI_Datatype, int, int, MPI_Comm);
  static MPI_Request isend(const void*, int, MPI_Datatype, int, int, MPI_Comm);
  static MPI_Request irecv(void*, int, MPI_Datatype, int, int, MPI_Comm);
  static void send(const void*, int, MPI_Datatype, int, int, MPI_Comm);
  static int recv(void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status*);
  static void sendrecv(const void*, int, MPI_Datatype, int, int, void*, int, MPI_Datatype, int, int, MPI_Comm,
                       MPI_Status*);
  static void startall(int, MPI_Request*);
  static int wait(MPI_Request*, MPI_Status*);
  static int waitall(int, MPI_Request*, MPI_Status*);
  static int waitany(int, MPI_Request*, MPI_Status*);
  static void unref(MPI_Request*);
  static void iprobe(int, int, MPI_Comm, int*, MPI_Status*);
  void start();
  void start_nbc_requests(std::vector<MPI_Request>);
  std::vector<MPI_Request> get_nbc_requests() const;
};

namespace colls {
void set_collectives();
int ireduce(const void*, void*, int, MPI_Datatype, MPI_Op, int, MPI_Comm, MPI_Request*, int);
}  // namespace colls

int allgather__ring(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, MPI_Comm);
int allgather__bruck(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, MPI_Comm);
int allreduce__rab1(const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm);
int allreduce__rab2(const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm);
int reduce__scatter_gather(const void*, void*, int, MPI_Datatype, MPI_Op, int, MPI_Comm);

}  // namespace simgrid::smpi
#pragma GCC visibility pop
