#include "ranks/examination.hpp"

#include <colltool/colltool.h>

#include "mpi/communicator.hpp"
#include "topology/binding.hpp"

namespace colltool::ranks {
namespace {

using mpi::check;
using mpi::host;

int over_all_ranks(int value, MPI_Op op) {
  check(host.Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, op, MPI_COMM_WORLD), "MPI_Allreduce");
  return value;
}

std::string first_cause(std::string own, int rank) {
  const int speaker = over_all_ranks(own.empty() ? INT_MAX : rank, MPI_MIN);
  if (speaker == INT_MAX) return "";
  own.resize(over_all_ranks(rank == speaker ? static_cast<int>(own.size()) : 0, MPI_MAX));
  check(host.Bcast(own.data(), static_cast<int>(own.size()), MPI_CHAR, speaker, MPI_COMM_WORLD), "MPI_Bcast");
  return own;
}

Examination::Call try_allreduce(Form form, int count, int ranks) {
  std::vector<double> values(count, 1);
  colltool_request request = COLLTOOL_REQUEST_NULL;
  const std::string name = call_name(COLLTOOL_ALLREDUCE, form);
  check(form == Form::blocking
            ? colltool_allreduce(MPI_IN_PLACE, values.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD)
            : colltool_iallreduce(MPI_IN_PLACE, values.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD,
                                  &request),
        name);
  check(colltool_wait(&request), name);
  if (std::ranges::count(values, ranks) != count) throw Error(name + " gave a wrong sum");
  const char* component = "";
  check(colltool_comm_last_choice(MPI_COMM_WORLD, &component, nullptr), name);
  return {name, count * sizeof(double), component};
}

Examination examine_world() {
  mpi::attach(MPI_COMM_WORLD);
  const team::Context& context = *mpi::runtime.world;
  if (context.refusal() != nullptr) return {.ranks = context.ranks(), .refusal = context.refusal()};
  const team::Node& node = context.node();
  const topology::Cpus& cpus = context.process().cpus;
  const bool is_unbound = node.members.size() > 1 && cpus.size() > 1 && cpus == node.cpus;
  const int rank = context.rank();
  return {.ranks = context.ranks(),
          .nodes = context.layout().nodes(),
          .most_ranks_on_a_node = context.layout().most_ranks_on_a_node(),
          .unbound_ranks = over_all_ranks(is_unbound ? 1 : 0, MPI_SUM),
          .first_cpus = topology::format_cpus(cpus),
          .is_oversubscribed = context.conditions().oversubscribed,
          .has_shared_memory = context.conditions().shared_memory,
          .has_single_copy = context.conditions().single_copy,
          .has_progress_thread = context.abilities().progress_thread,
          .why_no_shared_memory = first_cause(node.why_no_arena, rank),
          .why_no_single_copy = first_cause(node.why_no_single_copy, rank),
          .sign_of_gpu = first_cause(context.process().sign_of_gpu, rank),
          .calls = {try_allreduce(Form::blocking, 1, context.ranks()),
                    try_allreduce(Form::blocking, 1 << 17, context.ranks()),
                    try_allreduce(Form::nonblocking, 1, context.ranks())}};
}

}  // namespace

std::optional<Examination> examine_job() {
  mpi::bind_host();
  check(topology::record_binding_across([] { return host.Init(nullptr, nullptr); }), "MPI_Init");
  int rank = 0;
  host.Comm_rank(MPI_COMM_WORLD, &rank);
  const Examination examination = examine_world();
  host.Finalize();
  return rank == 0 ? std::optional(examination) : std::nullopt;
}

}  // namespace colltool::ranks
