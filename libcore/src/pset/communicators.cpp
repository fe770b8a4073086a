#include "pset/communicators.hpp"

#include <colltool/api/common.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "pset/agreement.hpp"
#include "pset/trace.hpp"

namespace colltool::pset {
namespace {

// Only the intercommunicator is disconnected: Open MPI hangs on disconnecting a merged one.
MPI_Comm merge(MPI_Comm between, bool is_new) {
  MPI_Comm merged = MPI_COMM_NULL;
  mpi::check(mpi::host.Intercomm_merge(between, is_new ? 1 : 0, &merged), "MPI_Intercomm_merge");
  mpi::check(mpi::host.Comm_disconnect(&between), "MPI_Comm_disconnect");
  return merged;
}

// A launcher that cannot start a process ends the whole job, so the usual causes are ruled out first.
std::string why_not_startable(const Invocation& invocation) {
  for (const std::string& path : {invocation.program, invocation.command[0], invocation.folder}) {
    if (access(path.c_str(), X_OK) != 0)
      return fmt::format("cannot use '{}': {}", path, std::strerror(errno));
  }
  return "";
}

int call_spawn(MPI_Comm comm, int count, const Invocation& invocation, MPI_Comm& between) {
  const auto& [folder, program, command] = invocation;
  std::vector<char*> arguments(command.size());
  for (size_t at = 1; at < command.size(); ++at) arguments[at - 1] = const_cast<char*>(command[at].c_str());
  MPI_Info info = MPI_INFO_NULL;
  mpi::host.Info_create(&info);
  if (folder.size() < MPI_MAX_INFO_VAL) mpi::host.Info_set(info, "wdir", folder.c_str());
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  mpi::host.Comm_get_errhandler(comm, &handler);
  mpi::host.Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  const int code = mpi::host.Comm_spawn(command[0].c_str(), arguments.data(), count, info, 0, comm, &between,
                                        MPI_ERRCODES_IGNORE);
  mpi::host.Comm_set_errhandler(comm, handler);
  mpi::host.Errhandler_free(&handler);
  mpi::host.Info_free(&info);
  return code;
}

}  // namespace

void copy_error_handler(MPI_Comm from, MPI_Comm to) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  mpi::host.Comm_get_errhandler(from, &handler);
  mpi::host.Comm_set_errhandler(to, handler);
  mpi::host.Errhandler_free(&handler);
}

std::vector<int> rank_range(int first, int end) {
  std::vector<int> ranks(end - first);
  std::iota(ranks.begin(), ranks.end(), first);
  return ranks;
}

void assign_group(MPI_Group& group, MPI_Comm comm, const std::vector<int>& ranks) {
  if (group != MPI_GROUP_EMPTY && group != MPI_GROUP_NULL) mpi::host.Group_free(&group);
  group = MPI_GROUP_EMPTY;
  if (ranks.empty()) return;
  MPI_Group whole = MPI_GROUP_NULL;
  mpi::check(mpi::host.Comm_group(comm, &whole), "MPI_Comm_group");
  const int code = mpi::host.Group_incl(whole, static_cast<int>(ranks.size()), ranks.data(), &group);
  mpi::host.Group_free(&whole);
  mpi::check(code, "MPI_Group_incl");
}

MPI_Comm subset_of(MPI_Comm comm, const std::vector<int>& ranks) {
  constexpr int tag = 30917;
  MPI_Group group = MPI_GROUP_EMPTY;
  assign_group(group, comm, ranks);
  MPI_Comm subset = MPI_COMM_NULL;
  const int code = mpi::host.Comm_create_group(comm, group, tag, &subset);
  mpi::host.Group_free(&group);
  mpi::check(code, "MPI_Comm_create_group");
  return subset;
}

MPI_Comm spawn_into(MPI_Comm comm, int count, const Invocation& invocation, std::string& failure) {
  const auto has_failed = [&](const char* elsewhere) {
    if (highest_of_all(failure.empty() ? 0 : 1, comm) == 0) return false;
    if (failure.empty()) failure = elsewhere;
    return true;
  };
  failure = why_not_startable(invocation);
  if (has_failed("the program or its folder has gone from another host")) return MPI_COMM_NULL;
  MPI_Comm between = MPI_COMM_NULL;
  try {
    mpi::check(call_spawn(comm, count, invocation, between), "MPI_Comm_spawn");
  } catch (const Error& error) {
    failure = split(error.what(), '\n')[0];
  }
  return has_failed("MPI_Comm_spawn failed") ? MPI_COMM_NULL : merge(between, false);
}

MPI_Comm join_parents(MPI_Comm parents) { return merge(parents, true); }

void serve_collectives(MPI_Comm comm) {
  mpi::check(colltool_comm_attach(comm), "colltool_comm_attach");
  trace(Verbosity::steps, "has the context");
}

void free_communicator(MPI_Comm comm) { mpi::check(mpi::host.Comm_free(&comm), "MPI_Comm_free"); }

}  // namespace colltool::pset
