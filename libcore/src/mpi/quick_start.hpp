#pragma once

#include "mpi/quick_call.hpp"
#include "mpi/request.hpp"

namespace colltool::mpi {

// Starts one of the commonest nonblocking calls, on a direct algorithm that is known to serve it. Null for
// any other. It may throw std::bad_alloc.
template <Collective C>
[[gnu::always_inline]] inline Request::Owner start_quickly(const Arguments& a) {
  Communicator* communicator = Communicator::cached(a.comm);
  colltool_operands operands;
  if (communicator == nullptr || (communicator->quick_nonblocking >> C & 1) == 0 ||
      communicator->driver == COLLTOOL_DRIVER_MANUAL ||
      !describe_quickly<C>(a, communicator->shape, operands)) {
    return nullptr;
  }
  const team::Team::Route* route = communicator->team().route(C, operands.call.bytes);
  if (route == nullptr || route->kernel == nullptr) return nullptr;
  Request::Owner request = Request::make();
  engine::Method& method = request->run.method;
  method.kernel = route->kernel;
  method.state = route->state;
  method.parameters = route->parameters;
  method.plan.reset();
  method.lane = 0;
  request->run.operands = operands;
  request->run.suits_background = true;
  request->is_long = operands.call.bytes >= long_run_bytes;
  request->team = &communicator->team();
  communicator->last_algorithm = route->decision.algorithm;
  request->launch(*communicator);
  return request;
}

}  // namespace colltool::mpi
