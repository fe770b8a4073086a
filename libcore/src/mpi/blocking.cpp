#include "mpi/blocking.hpp"

namespace colltool::mpi {

int run_unserved(const Arguments& arguments, const char* refusal, HostCall hand_to_host) {
  if (arguments.comm == MPI_COMM_NULL) return hand_to_host();
  Call call;
  call.translate_unserved(arguments, refusal);
  return team::start(call, arguments.collective, Form::blocking, runtime.observer, hand_to_host);
}

}  // namespace colltool::mpi
