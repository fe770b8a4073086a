// What `colltool run --reproducible` does. Observers see the sum that the program asked for; other
// collectives carry it.
#pragma once

#include "mpi/call.hpp"
#include "mpi/host_call.hpp"
#include "mpi/packed_collectives.hpp"
#include "mpi/runtime.hpp"
#include "reduce/exact_sum.hpp"

namespace colltool::mpi {

// Whether the call comes here, which tells floating-point sums from others.
[[gnu::always_inline]] inline bool may_need_exact_sum(const Arguments& a) {
  return is_reduction(a.collective) && runtime.sums_exactly && a.op == MPI_SUM;
}

// The whole way of such a blocking call.
int run_blocking_sum(const Arguments& arguments, HostCall hand_to_host);

// A nonblocking or persistent sum. It has one carrier, since nothing might be there to start a second.
class CarriedSum {
 public:
  // `carrier` has the request's team, ranks and form. If the sum is to be exact, this describes it; otherwise
  // it gives null.
  static std::unique_ptr<CarriedSum> make(const Arguments& arguments, Call& carrier, const char* refusal,
                                          bool can_finish);

  // `on_host` is the request that the host MPI gives if it gets the carrier. Gives 0 or the host's code.
  int start(Call& carrier, team::Observer* observer, bool& is_served, MPI_Request& on_host);
  // Once the carrier has ended: delivers the result.
  void finish();

  Call asked;
  MPI_Comm comm{};  // for the host MPI

 private:
  reduce::ExactSum sum_;
  std::optional<PackedCollectives> host_;
};

}  // namespace colltool::mpi
