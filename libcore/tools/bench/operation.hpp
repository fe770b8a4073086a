// One case's call on its buffers, through either the host MPI or colltool. Failures throw Error.
#pragma once

#include <colltool/colltool.h>

#include <vector>

#include "bench/payload.hpp"

namespace colltool::bench {

enum class Route {
  host,
  colltool,
  colltool_with_mpi_requests  // completed by MPI's own Test and Wait
};

// Persistent collectives came with MPI 4.
bool host_has(Form form);

class Operation {
 public:
  // Collective for a persistent call, which is made here.
  Operation(const Case& test, const Payload& payload, MPI_Comm comm, int ranks, Route route);
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation();

  // A blocking call is over when start() returns.
  void start();
  void test();
  void wait();

 private:
  template <typename Count, typename Offset>
  struct Blocks {
    Blocks(const Case& test, int ranks);
    std::vector<Count> counts;
    std::vector<Offset> offsets, byte_offsets;
  };

  int call_host();
  int call_colltool();
  int make_host_request();
  int make_colltool_request();

  Call call_;
  Route route_;
  void* send_;
  void* recv_;
  int count_;
  MPI_Datatype type_;
  MPI_Op op_;
  int root_;
  MPI_Comm comm_;
  Blocks<int, int> narrow_;
  Blocks<MPI_Count, MPI_Aint> wide_;
  std::vector<MPI_Datatype> types_;
  MPI_Request mpi_request_;
  colltool_request request_ = COLLTOOL_REQUEST_NULL;
  bool is_pending_ = false;
};

}  // namespace colltool::bench
