#include "mpi/admission.hpp"

namespace colltool::mpi {

Communicator* admit(const Arguments& arguments, Form form, Outcome& outcome) {
  const bool may_communicate = form != Form::nonblocking;
  Communicator* communicator = Communicator::find_or_set_up(arguments.comm, may_communicate);
  if (communicator == nullptr) {
    outcome.native_reason = may_communicate ? "colltool is not set up for the communicator"
                                            : "no blocking call has set the communicator up yet";
    return nullptr;
  }
  communicator->last_algorithm = nullptr;
  const uint32_t disabled = form == Form::blocking ? runtime.disabled_blocking : runtime.disabled_nonblocking;
  outcome.native_reason =
      (disabled >> arguments.collective & 1) != 0 ? "the setting disable says so" : communicator->refusal();
  return communicator;
}

}  // namespace colltool::mpi
