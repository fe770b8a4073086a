#pragma once

#include "mpi/communicator.hpp"
#include "mpi/errors.hpp"
#include "mpi/quick_call.hpp"

namespace colltool::mpi {

// A borrowed callable that makes the same call through the host MPI.
class NativeCall {
 public:
  template <typename Callable>
  explicit NativeCall(const Callable& callable)
      : callable_(&callable),
        invoke_([](const void* target) { return (*static_cast<const Callable*>(target))(); }) {}
  int operator()() const { return invoke_(callable_); }

 private:
  const void* callable_;
  int (*invoke_)(const void*);
};

int serve_blocking_in_full(const Arguments& arguments, NativeCall native) noexcept;

// Runs a described call on the communicator's team. Nothing if the decision is for the host MPI.
std::optional<int> run_blocking(Communicator& communicator, colltool_operands& operands, Call* call,
                                dispatch::Decision& decision);

// The way of every blocking collective. `given` are MPI's arguments, and `native` takes them too.
template <Collective C, typename Native, typename... Given>
[[gnu::always_inline]] inline int serve_blocking(Native native, Given... given) {
  const Arguments a = arguments_of<C>(given...);
  if (Communicator* communicator = Communicator::cached(a.comm)) {
    bool is_native = (communicator->native_blocking >> C & 1) != 0;
    colltool_operands operands;
    if ((communicator->quick_blocking >> C & 1) != 0 &&
        describe_quickly<C>(a, communicator->shape, operands)) {
      dispatch::Team& team = communicator->team();
      if (const dispatch::Team::Route* route = team.route(C, operands.call.bytes)) {
        if (route->kernel != nullptr && team.queue().is_idle()) {
          communicator->last_algorithm = route->decision.algorithm;
          const int error =
              team.queue().execute_direct(*route->kernel, route->state, route->parameters, operands);
          return error == 0 ? MPI_SUCCESS : raise(a.comm, code_of_run(error));
        }
        is_native = route->is_native;
      }
    }
    if (is_native) {
      communicator->last_algorithm = nullptr;
      return native(given...);
    }
  }
  // By value and out of line, so that the arguments stay in registers above.
  return [](Native call, Given... all) __attribute__((noinline)) {
    const auto bound = [&] { return call(all...); };
    return serve_blocking_in_full(arguments_of<C>(all...), NativeCall(bound));
  }
  (native, given...);
}

}  // namespace colltool::mpi
