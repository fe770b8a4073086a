// The way of every blocking collective.
#pragma once

#include "mpi/communicator.hpp"
#include "mpi/errors.hpp"
#include "mpi/exact_sums.hpp"
#include "mpi/host_call.hpp"
#include "mpi/translate.hpp"
#include "team/start.hpp"

namespace colltool::mpi {

// Shows the observers a call on a communicator that has no team, and so no Call of its own to reuse.
int run_unserved(const Arguments& arguments, const char* refusal, HostCall hand_to_host);

// `given` are MPI's arguments, which `host_function` takes too.
template <Collective C, typename HostFunction, typename... Given>
[[gnu::always_inline]] inline int serve_blocking(HostFunction host_function, Given... given) {
  const Arguments a = arguments_of<C>(given...);
  note_caller();
  return guarded(
      a.comm, [&]() __attribute__((always_inline)) {
        if (may_need_exact_sum(a)) [[unlikely]]
          return run_blocking_sum(arguments_of<C>(given...), [=] { return host_function(given...); });
        const Communicator::Admission admission =
            Communicator::admit_blocking(a.comm, [=] { return arguments_of<C>(given...); });
        Communicator* communicator = admission.communicator;
        if (communicator == nullptr && runtime.observer == nullptr) return host_function(given...);
        if (communicator == nullptr) [[unlikely]]
          return run_unserved(arguments_of<C>(given...), admission.refusal,
                              [=] { return host_function(given...); });
        if (communicator->skips_to_host(C, /*is_blocking=*/true)) return host_function(given...);
        communicator->call.translate<C>(a, [=] { return arguments_of<C>(given...); });
        return team::start(
            communicator->call, C, Form::blocking,
            runtime.observer, [&]() __attribute__((always_inline)) { return host_function(given...); });
      });
}

}  // namespace colltool::mpi
