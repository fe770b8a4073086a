// One case's call on its buffers, through either the host MPI or colltool. Failures throw Error.
// Defined in ranks/, once for each ABI.
#pragma once

#include <memory>

#include "bench/payload.hpp"
#include "bench/stage.hpp"

namespace colltool::bench {

enum class Route {
  host,
  colltool,
  colltool_with_mpi_requests  // completed as by MPI's Test and Wait under the preload
};

// Persistent collectives came with MPI 4.
bool host_has(Form form);

class Operation {
 public:
  virtual ~Operation() = default;

  // A blocking call is over when start() returns.
  virtual void start() = 0;
  virtual void test() = 0;
  virtual void wait() = 0;
  // Starts a call through colltool, and gives what its report would note about the choice, or "".
  virtual std::string start_with_note() = 0;
};

// Collective for a persistent call, which is made here.
std::unique_ptr<Operation> make_operation(const Case& test, const Payload& payload,
                                          const Stage::Communicator& communicator, int ranks, Route route);

}  // namespace colltool::bench
