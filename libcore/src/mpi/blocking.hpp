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

// Lets later calls of the collective skip the full way where they can.
void open_shortcut(Communicator& communicator, Collective collective, bool is_always_native);

int serve_blocking_in_full(const Arguments& arguments, NativeCall native) noexcept;

// Runs a described call on the communicator's team. Nothing if the decision is for the host MPI.
std::optional<int> run_blocking(Communicator& communicator, colltool_operands& operands, Call* call,
                                team::Decision& decision);

// Results of follow_route that are no MPI error code.
inline constexpr int route_is_native = -1;
inline constexpr int route_is_unknown = -2;

// Runs a call whose choice is known to be a direct algorithm, for a collective in `quick_blocking`.
[[gnu::always_inline]] inline int follow_route(Communicator& communicator, Collective collective,
                                               uint64_t size, const colltool_operands& operands) {
  team::Team& team = communicator.team();
  const team::Team::Route* route = team.route(collective, size);
  if (route == nullptr) return route_is_unknown;
  if (route->kernel == nullptr || !team.queue().is_idle())
    return route->is_native ? route_is_native : route_is_unknown;
  communicator.last_algorithm = route->decision.algorithm;
  const int error = team.queue().execute_direct(*route->kernel, route->state, route->parameters, operands);
  return error == 0 ? MPI_SUCCESS : raise(communicator.handle(), code_of_run(error));
}

template <Collective C>
[[gnu::always_inline]] inline int serve_quickly(Communicator& communicator, const Arguments& a) {
  if ((communicator.native_blocking >> C & 1) != 0) return route_is_native;
  if ((communicator.quick_blocking >> C & 1) == 0) return route_is_unknown;
  colltool_operands operands;
  if constexpr (is_irregular(C)) {
    if (!describe_blocks_quickly<C>(a, communicator.shape, communicator.quick_blocks.data(), operands))
      return route_is_unknown;
    return follow_route(communicator, C, message_size(operands.call, communicator.shape.ranks), operands);
  } else {
    if (!describe_quickly<C>(a, communicator.shape, operands)) return route_is_unknown;
    return follow_route(communicator, C, operands.call.bytes, operands);
  }
}

// The way of every blocking collective. `given` are MPI's arguments, and `native` takes them too.
template <Collective C, typename Native, typename... Given>
[[gnu::always_inline]] inline int serve_blocking(Native native, Given... given) {
  const Arguments a = arguments_of<C>(given...);
  if (Communicator* communicator = Communicator::cached(a.comm)) {
    const int code = serve_quickly<C>(*communicator, a);
    if (code >= 0) return code;
    if (code == route_is_native) {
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
