#include "mpi/exact_sums.hpp"

#include <fmt/format.h>

#include "base/notice.hpp"
#include "base/per_thread.hpp"
#include "mpi/communicator.hpp"
#include "team/start.hpp"

namespace colltool::mpi {
namespace {

// Of the types without a kernel, only characters and the widest integers are known not to.
bool may_round(const TypeInfo& type) {
  if (type.element >= 0) return reduce::rounds({reduce::Operation::sum, reduce::Element{type.element}});
  return type.size > 1 && !name_of_type(type).starts_with("MPI_INTEGER");
}

// Translates a sum. Null, on all ranks alike, if it goes the usual way; a warning then says so, if it may
// round.
const reduce::ExactKernels* translate_sum(Call& call, const Arguments& a, const char* refusal,
                                          bool can_finish) {
  call.describe({.call = {sizeof(colltool_call), a.collective}});
  const bool is_translated = call.team != nullptr || call.leave_unserved(a.comm, refusal);
  if (is_translated) call.translate_any(a);
  const bool is_valid = call.validity == team::Validity::valid && a.comm != MPI_COMM_NULL;
  const bool is_trivial = !is_valid || (is_translated && (call.ranks == 1 || is_empty(call.operands.call)));
  const reduce::ExactKernels* kernels =
      is_trivial ? nullptr : reduce::exact_kernels_for(call.operands.reducer);
  if (kernels != nullptr && can_finish && (call.team != nullptr || Communicator::lies_within_job(a.comm))) {
    call.leave_to_host(observe::exact_sum_note);
    return kernels;
  }
  if (call.team == nullptr) call.leave_to_host(refusal);
  const TypeInfo* type = !is_trivial && call.rank == 0 ? inspect_type(a.recv_type) : nullptr;
  if (type == nullptr || !may_round(*type)) return nullptr;
  notice(fmt::format("warning: despite --reproducible, {} of {} is not exact, since {}",
                     call_name(a.collective, call.form), name_of_type(*type),
                     is_translated && kernels == nullptr ? "colltool cannot add that datatype"
                     : !can_finish ? "the preload does not see MPI's Wait and Test calls"
                                   : refusal));
  return nullptr;
}

// A carrier is for the host MPI wherever the sum would have been, whatever the rules say.
void describe_carrier(Call& carrier, const colltool_operands& operands, const Call& asked) {
  carrier.describe(operands);
  const Collective collective = asked.operands.call.collective;
  if (asked.team == nullptr || asked.team->context().is_disabled(collective, asked.form == Form::blocking))
    carrier.leave_to_host(team::disabled_note);
}

// The host MPI has called the error handler.
int code_of(int engine_error) {
  return engine_error == engine::size_mismatch ? MPI_ERR_TRUNCATE : engine_error;
}

int carry_blocking(Call& asked, const reduce::ExactKernels& kernels, MPI_Comm comm) {
  struct Workspace {
    Call carrier;
    reduce::ExactSum sum;
  };
  Workspace& own = PerThread<Workspace>::get();
  Call& carrier = own.carrier;
  carrier.team = asked.team;
  carrier.rank = asked.rank;
  carrier.ranks = asked.ranks;
  own.sum.set_up(kernels, asked.rank, asked.ranks);
  if (asked.packing != nullptr) asked.packing->pack(/*takes_packer=*/false);
  const int code = own.sum.run(asked.operands, [&](const colltool_operands& operands) {
    describe_carrier(carrier, operands, asked);
    return team::start(carrier, operands.call.collective, Form::blocking, nullptr,
                       [&] { return code_of(PackedCollectives(comm).start(operands, nullptr)); });
  });
  asked.algorithm = carrier.algorithm;
  if (code == MPI_SUCCESS && asked.packing != nullptr) asked.packing->unpack();
  return code;
}

}  // namespace

int run_blocking_sum(const Arguments& arguments, HostCall hand_to_host) {
  const auto [communicator, refusal] = Communicator::admit(arguments.comm, /*may_wait=*/true);
  if (!runtime.is_active || arguments.comm == MPI_COMM_NULL) return hand_to_host();
  std::optional<Call> unserved;
  Call& call = communicator != nullptr ? communicator->call : unserved.emplace();
  const reduce::ExactKernels* kernels = translate_sum(call, arguments, refusal, /*can_finish=*/true);
  return team::start(call, arguments.collective, Form::blocking, runtime.observer, [&] {
    return kernels != nullptr ? carry_blocking(call, *kernels, arguments.comm) : hand_to_host();
  });
}

std::unique_ptr<CarriedSum> CarriedSum::make(const Arguments& arguments, Call& carrier, const char* refusal,
                                             bool can_finish) {
  auto made = std::make_unique<CarriedSum>();
  Call& asked = made->asked;
  asked.form = carrier.form;
  asked.team = carrier.team;
  asked.rank = carrier.team != nullptr ? carrier.rank : 0;
  asked.ranks = carrier.ranks;
  const reduce::ExactKernels* kernels = translate_sum(asked, arguments, refusal, can_finish);
  if (kernels == nullptr) return nullptr;
  asked.hold_handles();
  made->comm = arguments.comm;
  made->sum_.set_up(*kernels, carrier.rank = asked.rank, carrier.ranks = asked.ranks);
  describe_carrier(carrier, made->sum_.describe(asked.operands), asked);
  return made;
}

int CarriedSum::start(Call& carrier, team::Observer* observer, bool& is_served, MPI_Request& on_host) {
  const auto hand_to_host = [&] {
    is_served = false;
    engine::Ticket ticket = 0;
    const int error = host_.emplace(comm).start(carrier.operands, &ticket);
    on_host = request_of(ticket);
    return code_of(error);
  };
  asked.team = carrier.team;
  const int code = team::start(asked, asked.operands.call.collective, asked.form, observer, [&] {
    if (asked.packing != nullptr) asked.packing->pack(/*takes_packer=*/false);
    carrier.operands = sum_.describe(asked.operands);
    sum_.load();
    const int carriers_code =
        team::start(carrier, carrier.operands.call.collective, carrier.form, nullptr, hand_to_host);
    asked.algorithm = carrier.algorithm;
    return carriers_code;
  });
  carrier.inspection = std::move(asked.inspection);
  carrier.timing.take_over(asked.timing);
  return code;
}

void CarriedSum::finish() {
  sum_.finish();
  if (asked.packing != nullptr) asked.packing->unpack();
}

}  // namespace colltool::mpi
