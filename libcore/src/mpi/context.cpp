#include "mpi/context.hpp"

#include <algorithm>
#include <numeric>

#include "mpi/runtime.hpp"
#include "topology/progress_cpus.hpp"

namespace colltool::mpi {
namespace {

// Split rather than duplicated, so that the program's attribute callbacks do not run.
MPI_Comm private_copy(MPI_Comm comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  check(host.Comm_split(comm, 0, 0, &copy), "making colltool's private communicator");
  host.Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
  return copy;
}

void bind_progress_thread(const Agreement& agreement) {
  topology::bind_progress_thread(process_settings().text("progress_binding"), agreement.own_processors,
                                 agreement.node_processors, agreement.node_rank);
}

}  // namespace

Context::Context(MPI_Comm comm)
    : transport_(private_copy(comm), runtime.tag_count),
      agreement_(agree(transport_.comm())),
      dispatch_(*runtime.engine, transport_, registry::process_registry(), agreement_.placement,
                agreement_.arena, agreement_.policy),
      spans_nodes_(std::ranges::any_of(agreement_.placement.node_of, [](int node) { return node != 0; })),
      plans_on_one_node_(selection::plans_on_one_node(*agreement_.policy, registry::process_registry())) {}

std::optional<std::vector<int>> Context::ranks_of(MPI_Comm comm) const {
  MPI_Group theirs{}, ours{};
  int size = 0;
  host.Comm_size(comm, &size);
  std::vector<int> ranks(size), translated(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  host.Comm_group(comm, &theirs);
  host.Comm_group(private_comm(), &ours);
  host.Group_translate_ranks(theirs, size, ranks.data(), ours, translated.data());
  host.Group_free(&theirs);
  host.Group_free(&ours);
  if (std::ranges::find(translated, MPI_UNDEFINED) != translated.end()) return std::nullopt;
  return translated;
}

engine::ProgressThread& Context::progress_thread() {
  std::call_once(thread_started_, [this] {
    const engine::Neighbours own{&dispatch_.node_sleepers(),
                                 &dispatch_.own_presence(),
                                 {},
                                 agreement_.placement.oversubscribed_here,
                                 spans_nodes_ || plans_on_one_node_};
    thread_.emplace(*runtime.engine, own, [this] { bind_progress_thread(agreement_); });
  });
  return *thread_;
}

void Context::replace_policy(const std::shared_ptr<const selection::Policy>& policy) {
  dispatch_.replace_policy(policy);
  plans_on_one_node_ = selection::plans_on_one_node(*policy, registry::process_registry());
}

}  // namespace colltool::mpi
