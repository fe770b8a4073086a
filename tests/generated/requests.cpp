// Every Wait and Test call, on whatever requests are open.
#include <algorithm>
#include <cstdio>
#include <thread>

#include "host.hpp"
#include "program.hpp"

namespace generated {
namespace {

enum class Way { wait, waitall, waitany, waitsome, test, testall, testany, testsome, get_status };
constexpr const char* way_names[] = {"Wait",    "Waitall", "Waitany",  "Waitsome",          "Test",
                                     "Testall", "Testany", "Testsome", "Request_get_status"};

bool host_fails_at(Way way, const std::vector<OpenRequest>& requests) {
  const auto has = [&](RequestKind kind) {
    return std::ranges::count(requests, kind, &OpenRequest::kind) > 0;
  };
  if (!host::is_mpich) return false;
  // It does not advance a file's request.
  if (way == Way::get_status && has(RequestKind::file)) return true;
  // It returns an error.
  if (way == Way::testall && (has(RequestKind::persistent_collective) || has(RequestKind::partitioned)))
    return true;
  // An assertion fails.
  return host::mpich == 4 && way == Way::testall &&
         (has(RequestKind::file) || (requests.size() > 64 && has(RequestKind::collective)));
}

// MPICH 4.0 takes such a request for active, and complete, even after it has ended.
bool host_keeps_reporting(RequestKind kind) {
  return host::mpich == 4 && (kind == RequestKind::persistent_collective || kind == RequestKind::partitioned);
}

// Calls `ended` with the index and status of each request, as soon as MPI reports it.
void complete(Way way, std::vector<MPI_Request>& handles, bool wants_statuses,
              const std::function<void(int, const MPI_Status*)>& ended) {
  const int count = static_cast<int>(handles.size());
  std::vector<MPI_Status> storage(count);
  std::vector<int> indices(count);
  MPI_Status* const statuses = wants_statuses ? storage.data() : MPI_STATUSES_IGNORE;
  MPI_Status* const status = wants_statuses ? storage.data() : MPI_STATUS_IGNORE;
  const auto report = [&](int index, int place) { ended(index, wants_statuses ? &storage[place] : nullptr); };
  const auto until_flagged = [](const auto& test) {
    for (int flag = 0; flag == 0;) {
      test(&flag);
      if (flag == 0) std::this_thread::yield();
    }
  };

  switch (way) {
    case Way::wait:
    case Way::test:
    case Way::get_status:
      for (int i = 0; i < count; ++i) {
        if (way == Way::get_status)
          until_flagged([&](int* flag) { MPI_Request_get_status(handles[i], flag, status); });
        if (way == Way::test) {
          until_flagged([&](int* flag) { MPI_Test(&handles[i], flag, status); });
        } else {
          MPI_Wait(&handles[i], status);
        }
        report(i, 0);
      }
      return;
    case Way::waitall:
    case Way::testall:
      if (way == Way::waitall) {
        MPI_Waitall(count, handles.data(), statuses);
      } else {
        until_flagged([&](int* flag) { MPI_Testall(count, handles.data(), flag, statuses); });
      }
      for (int i = 0; i < count; ++i) report(i, i);
      return;
    case Way::waitany:
    case Way::testany:
      for (int index = 0; index != MPI_UNDEFINED;) {
        if (way == Way::waitany) {
          MPI_Waitany(count, handles.data(), &index, status);
        } else {
          until_flagged([&](int* flag) { MPI_Testany(count, handles.data(), &index, flag, status); });
        }
        if (index != MPI_UNDEFINED) report(index, 0);
      }
      return;
    case Way::waitsome:
    case Way::testsome:
      for (int some = 0; some != MPI_UNDEFINED;) {
        (way == Way::waitsome ? MPI_Waitsome : MPI_Testsome)(count, handles.data(), &some, indices.data(),
                                                             statuses);
        if (some == 0) std::this_thread::yield();
        for (int i = 0; some != MPI_UNDEFINED && i < some; ++i) report(indices[i], i);
      }
  }
}

}  // namespace

void finish_requests(Step& step) {
  std::vector<OpenRequest> requests = std::exchange(step.program.requests, {});
  if (requests.empty()) return;
  if (step.own.percent(30))
    requests.push_back({MPI_REQUEST_NULL, RequestKind::message, [](const MPI_Status*) {}});
  Way way = Way::waitall;
  do {
    way = step.own.percent(20) ? Way::waitall : Way(step.own.below(std::size(way_names)));
  } while (host_fails_at(way, requests));

  const std::vector<int> order = step.own.order(static_cast<int>(requests.size()));
  std::vector<MPI_Request> handles(order.size());
  std::ranges::transform(order, handles.begin(), [&](int i) { return requests[i].handle; });
  const Journal::Entry entry =
      step.begin(way_names[static_cast<int>(way)] + (" of " + std::to_string(handles.size()) + " requests"));
  complete(way, handles, step.own.percent(60), [&](int index, const MPI_Status* status) {
    OpenRequest& request = requests[order[index]];
    if (!request.finish) {
      std::fprintf(stderr, "step %s: a request of kind %d is reported twice\n", entry.step.c_str(),
                   static_cast<int>(request.kind));
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
    std::exchange(request.finish, nullptr)(status);
    entry.record(2 * index + (handles[index] == MPI_REQUEST_NULL));
    if (host_keeps_reporting(request.kind)) handles[index] = MPI_REQUEST_NULL;
  });
}

}  // namespace generated
