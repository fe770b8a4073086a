#include "ranks/tasks.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "mpi/split/exchange.hpp"
#include "topology/binding.hpp"

namespace colltool::ranks {
namespace {

std::vector<std::string> split_and_tell(const std::string& hint, int rank) {
  mpi::ScopedComm node;
  mpi::ScopedComm part;
  const int node_leader = mpi::split_into_nodes(MPI_COMM_WORLD, node);
  const bool failed = mpi::comm_split_by_hint(MPI_COMM_WORLD, hint.c_str(), 0, &part.comm) != MPI_SUCCESS;
  const mpi::SplitOutcome& outcome = mpi::last_split_outcome();
  int leader = -1;
  int new_rank = -1;
  if (part.comm != MPI_COMM_NULL) {
    mpi::check(mpi::host.Allreduce(&rank, &leader, 1, MPI_INT, MPI_MIN, part.comm),
               "using the new communicator");
    mpi::host.Comm_rank(part.comm, &new_rank);
  }
  return {std::to_string(node_leader),
          outcome.host.empty() ? mpi::node_name() : outcome.host,
          topology::format_cpus(topology::recorded_binding()),
          std::to_string(leader),
          std::to_string(new_rank),
          outcome.group_name,
          outcome.refusal.reason,
          outcome.refusal.remedy,
          failed ? "failed" : ""};
}

}  // namespace

Abi linked_abi() { return mpi::built_abi; }

std::vector<std::vector<std::string>> split_world(const std::string& hint) {
  mpi::bind_host();
  mpi::check(topology::record_binding_across([] { return mpi::host.Init(nullptr, nullptr); }), "MPI_Init");
  mpi::host.Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  int rank = 0;
  mpi::host.Comm_rank(MPI_COMM_WORLD, &rank);
  auto all = mpi::allgather_texts(MPI_COMM_WORLD, split_and_tell(hint, rank));
  mpi::host.Finalize();
  if (rank != 0) all.clear();
  return all;
}

const topology::Strategies& split_strategies() { return mpi::process_strategies(); }

int try_to_spawn(const std::string& program, std::string argument, std::string_view passed,
                 std::string_view failed) {
  mpi::bind_host();
  using mpi::host;
  host.Init(nullptr, nullptr);
  host.Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm between = MPI_COMM_NULL, merged = MPI_COMM_NULL;
  host.Comm_get_parent(&between);
  const bool is_child = between != MPI_COMM_NULL;
  std::array<char*, 2> arguments = {argument.data(), nullptr};
  const bool works =
      (is_child || host.Comm_spawn(program.c_str(), arguments.data(), 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                                   &between, MPI_ERRCODES_IGNORE) == MPI_SUCCESS) &&
      host.Intercomm_merge(between, is_child ? 1 : 0, &merged) == MPI_SUCCESS &&
      host.Comm_disconnect(&between) == MPI_SUCCESS && host.Barrier(merged) == MPI_SUCCESS &&
      host.Comm_free(&merged) == MPI_SUCCESS;
  if (!is_child) fmt::print("{}\n", works ? passed : failed);
  std::fflush(stdout);
  if (!works) _exit(1);  // MPI_Finalize might wait for a child that cannot answer.
  return host.Finalize();
}

}  // namespace colltool::ranks
