#include <colltool/api/schedule.h>
#include <fmt/format.h>

#include <climits>

#include "api/schedule_writer.hpp"
#include "mpi/errors.hpp"
#include "mpi/exchange.hpp"
#include "mpi/runtime.hpp"
#include "mpi/services.hpp"
#include "plan/check/fault.hpp"

struct colltool_schedule_object {
  MPI_Comm comm;
  int ranks = 0, rank = 0;
  colltool::api::ScheduleWriter writer{};
  std::string fault{};
};

namespace colltool::api {
namespace {

void require_argument(const void* pointer, const char* name) {
  if (pointer == nullptr) throw mpi::MpiError(MPI_ERR_ARG, fmt::format("the argument `{}` is null", name));
}

// Errors name the function and the step.
template <typename Work>
int with_schedule(const char* function, colltool_schedule schedule, Work work) {
  return mpi::guarded(schedule != nullptr ? schedule->comm : MPI_COMM_NULL, [&] {
    if (schedule == nullptr)
      throw mpi::MpiError(MPI_ERR_ARG, fmt::format("{}: the schedule is null", function));
    try {
      work();
    } catch (const mpi::MpiError& error) {
      throw mpi::MpiError(error.code,
                          fmt::format("{} on rank {}, after {} steps: {}", function, schedule->rank,
                                      schedule->writer.written().size(), error.what()));
    }
    return MPI_SUCCESS;
  });
}

int schedule_peer(colltool_schedule schedule, int rank) {
  if (rank == MPI_PROC_NULL) return -1;
  if (rank >= 0 && rank < schedule->ranks) return rank;
  throw mpi::MpiError(MPI_ERR_RANK,
                      fmt::format("the peer must be a rank below {}, or MPI_PROC_NULL", schedule->ranks));
}

// Rank 0 checks the steps of all, and tells them what it found.
std::string find_schedule_fault(const colltool_schedule_object& schedule) {
  using plan::ScheduleStep;
  constexpr uint64_t most_steps = INT_MAX / sizeof(ScheduleStep);
  const std::vector<ScheduleStep>& own = schedule.writer.written();
  const uint64_t own_count = own.size();
  std::vector<uint64_t> counts(schedule.ranks);
  mpi::check(mpi::host.Allgather(&own_count, 1, MPI_UINT64_T, counts.data(), 1, MPI_UINT64_T, schedule.comm),
             "MPI_Allgather");
  std::vector<int> sizes, offsets;
  uint64_t total = 0;
  for (uint64_t count : counts) {
    offsets.push_back(static_cast<int>(total * sizeof(ScheduleStep)));
    sizes.push_back(static_cast<int>(count * sizeof(ScheduleStep)));
    total += count;
  }
  if (total > most_steps)
    throw mpi::MpiError(MPI_ERR_COUNT,
                        fmt::format("at most {} steps over all ranks can be verified", most_steps));
  std::vector<ScheduleStep> all(schedule.rank == 0 ? total : 0);
  mpi::check(mpi::host.Gatherv(own.data(), sizes[schedule.rank], MPI_BYTE, all.data(), sizes.data(),
                               offsets.data(), MPI_BYTE, 0, schedule.comm),
             "MPI_Gatherv");

  std::string text;
  if (schedule.rank == 0) {
    std::vector<std::span<const ScheduleStep>> by_rank(schedule.ranks);
    for (int rank = 0; rank < schedule.ranks; ++rank)
      by_rank[rank] = {all.data() + offsets[rank] / sizeof(ScheduleStep), counts[rank]};
    try {
      plan::check_schedules(by_rank);
    } catch (const plan::Fault& fault) {
      text = fmt::format("{}: {}", fault.code, fault.what());
    } catch (const std::bad_alloc&) {  // The other ranks must still hear from this one.
      text = "unverified: rank 0 has too little memory";
    }
  }
  return mpi::Exchange(schedule.comm).broadcast_text(std::move(text));
}

}  // namespace
}  // namespace colltool::api

using namespace colltool::api;
using namespace colltool::mpi;

int colltool_schedule_create(MPI_Comm comm, colltool_schedule* schedule) {
  return guarded(comm, [&] {
    bind_host();
    require_argument(schedule, "schedule");
    *schedule = COLLTOOL_SCHEDULE_NULL;
    if (!runtime.is_active)
      throw colltool::Error("colltool_schedule_create: colltool is not set up; call colltool_init first");
    int is_inter = 0;
    if (comm != MPI_COMM_NULL) check(host.Comm_test_inter(comm, &is_inter), "MPI_Comm_test_inter");
    if (comm == MPI_COMM_NULL || is_inter != 0)
      throw MpiError(MPI_ERR_COMM, "colltool_schedule_create: give an intracommunicator");
    *schedule = new colltool_schedule_object{comm};
    host.Comm_size(comm, &(*schedule)->ranks);
    return host.Comm_rank(comm, &(*schedule)->rank);
  });
}

int colltool_schedule_free(colltool_schedule* schedule) {
  return guarded(MPI_COMM_NULL, [&] {
    require_argument(schedule, "schedule");
    delete std::exchange(*schedule, COLLTOOL_SCHEDULE_NULL);
    return MPI_SUCCESS;
  });
}

int colltool_schedule_send(colltool_schedule schedule, const void* buffer, MPI_Count count, MPI_Datatype type,
                           int destination) {
  return with_schedule(__func__, schedule, [&] {
    schedule->writer.send({buffer, count, type}, schedule_peer(schedule, destination));
  });
}

int colltool_schedule_recv(colltool_schedule schedule, void* buffer, MPI_Count count, MPI_Datatype type,
                           int source) {
  return with_schedule(__func__, schedule, [&] {
    schedule->writer.recv({buffer, count, type}, schedule_peer(schedule, source));
  });
}

int colltool_schedule_op(colltool_schedule schedule, const void* left, const void* right, void* result,
                         MPI_Count count, MPI_Datatype type, MPI_Op op) {
  return with_schedule(__func__, schedule, [&] {
    schedule->writer.reduce({result, count, type}, {left, count, type}, {right, count, type},
                            reducer_for(op, type));
  });
}

int colltool_schedule_copy(colltool_schedule schedule, const void* from, MPI_Count from_count,
                           MPI_Datatype from_type, void* to, MPI_Count to_count, MPI_Datatype to_type) {
  return with_schedule(__func__, schedule, [&] {
    schedule->writer.copy({to, to_count, to_type}, {from, from_count, from_type});
  });
}

int colltool_schedule_barrier(colltool_schedule schedule) {
  return with_schedule(__func__, schedule, [&] { schedule->writer.barrier(); });
}

int colltool_schedule_verify(colltool_schedule schedule, const char** fault) {
  return with_schedule(__func__, schedule, [&] {
    require_argument(fault, "fault");
    schedule->fault = find_schedule_fault(*schedule);
    *fault = schedule->fault.empty() ? nullptr : schedule->fault.c_str();
  });
}

int colltool_schedule_init(colltool_schedule schedule, colltool_request* request) {
  return with_schedule(__func__, schedule, [&] {
    require_argument(request, "request");
    *request = COLLTOOL_REQUEST_NULL;
    *request = make_plan_request(schedule->comm, schedule->writer.plan(), schedule->writer.reducers());
  });
}
