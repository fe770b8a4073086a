#include <memory>

#include "collective.hpp"
#include "host.hpp"

namespace generated {
namespace {

using enum Collective;

bool host_fails_at(const Agreement& call, int ranks) {
  const bool commutes = !call.reduction || call.reduction->commutes;
  const int bytes = call.elements * call.element.bytes();
  const bool blocks = call.form == Form::blocking;
  if (host::mpich == 4) {
    // It aborts, at a copy between ranges that overlap.
    if (call.is(reduce_scatter) && call.in_place && bytes > 64 << 10) return true;
    // It crashes.
    if (call.is(reduce) && call.in_place && call.root != 0 && bytes > 2048) return true;
    // The result is wrong for some placements on several nodes.
    if (call.is(reduce) && blocks && ranks > 2 && call.root != 0 && bytes > 2048) return true;
    // The result is wrong.
    if (call.is(allgatherv) && ranks == 1) return true;
    // Later starts deliver the data of the first.
    if (call.is(gather, scatter, allgather) && call.form == Form::persistent) return true;
  }
  if (host::is_mpich) {
    // Version 4.0 combines the operands in the wrong order, and 5.0 can hang.
    if (call.is(reduce_scatter_block, reduce_scatter) && !commutes) return true;
    // It reports a truncation.
    if (call.is(alltoallw) && call.in_place && call.has_derived_types && !blocks) return true;
    // Ranks whose types differ cut long blocks into different pieces.
    if (call.is(allgatherv) && call.has_derived_types && bytes > 8 << 10) return true;
  }
  if (host::is_open_mpi) {
    // It hangs or reports a truncation where the ranks' types differ.
    if (call.is(allgatherv) && call.has_derived_types && blocks) return true;
    // It writes past its own buffer if the data does not begin at the type's lower bound.
    if (call.is(reduce, allreduce) && call.reduction->layout == Layout::padded) return true;
    // It writes past the program's buffer.
    if (call.is(alltoallw) && blocks && ranks == 1) return true;
    // It hangs or is wrong.
    if (call.is(alltoallv, alltoallw) && call.in_place && !blocks) return true;
    if (host::open_mpi == 4 && call.is(alltoall) && call.has_derived_types && !blocks) return true;
  }
  return false;
}

Agreement draw_agreement(Step& step, Form form) {
  Random& random = step.common;
  while (true) {
    // Those that programs make most, and that the default rules serve across nodes, come more often.
    const Collective collective = random.percent(20) ? random.one_of({barrier, bcast, reduce, allreduce})
                                                     : Collective(random.below(std::size(collective_names)));
    Agreement call{collective, form, draw_element(random)};
    if (collective >= reduce) call.element = call.reduction.emplace(draw_reduction(random)).element;
    call.elements = call.element.count_in(random.bytes());
    call.root = random.below(step.comm.size);
    call.in_place = !call.is(barrier, bcast) && random.percent(30);
    call.has_derived_types =
        call.reduction ? call.reduction->layout != Layout::predefined : random.percent(55);
    call.block_seed = random.bits();
    if (!host_fails_at(call, step.comm.size)) return call;
  }
}

void nonblocking_collective(Step& step) {
  const auto call =
      std::make_shared<CollectiveCall>(draw_agreement(step, Form::nonblocking), step.comm, step.own);
  const bool frees_early = step.own.percent(30);
  const Journal::Entry entry = step.begin(call->description() + (frees_early ? ", handles freed early" : ""));
  step.program.requests.push_back({call->make(step.comm.handle), RequestKind::collective,
                                   [=](const MPI_Status*) { entry.record(call->hash()); }});
  if (frees_early) call->free_handles();
}

void persistent_collective(Step& step) {
  CollectiveCall call(draw_agreement(step, Form::persistent), step.comm, step.own);
  const Journal::Entry entry = step.begin(call.description());
  MPI_Request request = call.make(step.comm.handle);
  for (int round = step.common.between(1, 3); round > 0; --round) {
    call.refill(step.own);
    MPI_Start(&request);
    step.program.requests.push_back(
        {request, RequestKind::persistent_collective, [&](const MPI_Status*) { entry.record(call.hash()); }});
    if (step.common.percent(25)) blocking_collective(step);
    finish_requests(step);
  }
  MPI_Request_free(&request);
}

}  // namespace

// A repeated call finds what the first one cached.
void blocking_collective(Step& step) {
  CollectiveCall call(draw_agreement(step, Form::blocking), step.comm, step.own);
  const int times = step.common.one_of({1, 1, 1, 1, 2, 3});
  const Journal::Entry entry = step.begin(call.description() + ", " + std::to_string(times) + " times");
  for (int i = 0; i < times; ++i) {
    if (i > 0) call.refill(step.own);
    call.make(step.comm.handle);
    entry.record(call.hash());
  }
}

void any_collective(Step& step) {
  const int draw = step.common.below(100);
  if (draw < 50) return blocking_collective(step);
  if (draw < 90 || !HAS_PERSISTENT_COLLECTIVES) return nonblocking_collective(step);
  persistent_collective(step);
}

}  // namespace generated
