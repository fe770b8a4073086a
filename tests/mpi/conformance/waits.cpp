// MPI_Waitall on one of colltool's requests beside the host's own kinds.
#include <array>

#include "call.hpp"

namespace conformance {
namespace {

// Rank 0's cannot finish at its start.
struct LateSum {
  explicit LateSum(MPI_Request& request) {
    if (rank != 0) sleep_ms(20);
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
  }
  ~LateSum() { require(sum == ranks, "the sum is wrong"); }
  int sum = 1;
};

// The others finish the write before they start the sum, so rank 0's wait must poll the write meanwhile.
void complete_with_file(bool by_tests) {
  MPI_File file{};
  MPI_File_open(comm, option("file").c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  MPI_Datatype interleaved{};
  MPI_Type_create_resized(MPI_INT, 0, ranks * sizeof(int), &interleaved);
  MPI_Type_commit(&interleaved);
  MPI_File_set_view(file, rank * sizeof(int), MPI_INT, interleaved, "native", MPI_INFO_NULL);
  const std::vector<int> data(64, rank);
  std::array<MPI_Request, 2> requests{};
  MPI_File_iwrite_all(file, data.data(), static_cast<int>(data.size()), MPI_INT, &requests[1]);
  if (rank != 0) MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  const LateSum sum(requests[0]);
  for (int flag = 0; by_tests && flag == 0;) MPI_Testall(2, requests.data(), &flag, MPI_STATUSES_IGNORE);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  require(requests[0] == MPI_REQUEST_NULL && requests[1] == MPI_REQUEST_NULL, "a request is left");
  MPI_File_close(&file);
  MPI_Type_free(&interleaved);
}
const Case waitall_with_file("waitall_with_file", [] { complete_with_file(false); });
const Case testall_with_file("testall_with_file", [] { complete_with_file(true); });

const Case waitall_with_all_kinds("waitall_with_all_kinds", [] {
  constexpr int messages = 100;
  const int next = (rank + 1) % ranks, before = (rank + ranks - 1) % ranks;
  std::vector<MPI_Request> lasting(2);
  std::array<int, 3> got{};
  MPI_Recv_init(&got[0], 1, MPI_INT, before, messages, comm, &lasting[0]);
  MPI_Send_init(&rank, 1, MPI_INT, next, messages, comm, &lasting[1]);
#if MPI_VERSION >= 4
  MPI_Allreduce_init(&ranks, &got[1], 1, MPI_INT, MPI_MAX, comm, MPI_INFO_NULL, &lasting.emplace_back());
  MPI_Precv_init(&got[2], 1, 1, MPI_INT, before, 0, comm, MPI_INFO_NULL, &lasting.emplace_back());
  MPI_Psend_init(&rank, 1, 1, MPI_INT, next, 0, comm, MPI_INFO_NULL, &lasting.emplace_back());
#endif
  MPI_Request inactive{};
  MPI_Recv_init(nullptr, 0, MPI_INT, before, 0, comm, &inactive);

  for (int round = 0; round < 3; ++round) {
    got = {-1, ranks, before};
    std::vector<int> received(messages, -1);
    std::vector<MPI_Request> requests(3 + 2 * messages, MPI_REQUEST_NULL);
    for (int tag = 0; tag < messages; ++tag) {
      MPI_Irecv(&received[tag], 1, MPI_INT, before, tag, comm, &requests[3 + 2 * tag]);
      MPI_Isend(&rank, 1, MPI_INT, next, tag, comm, &requests[4 + 2 * tag]);
    }
    for (MPI_Request& request : lasting) MPI_Start(&request);
#if MPI_VERSION >= 4
    MPI_Pready(0, lasting.back());
#endif
    requests[2] = inactive;
    requests.insert(requests.end(), lasting.begin(), lasting.end());
    std::vector<MPI_Status> statuses(requests.size());
    const LateSum sum(requests[0]);
    require(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), statuses.data()) == MPI_SUCCESS,
            "the wait failed");
    require(got == std::array{before, ranks, before}, "a persistent request gave a wrong value");
    require(requests[2] == inactive && std::equal(lasting.rbegin(), lasting.rend(), requests.rbegin()),
            "a persistent request lost its handle");
    require(statuses[1].MPI_TAG == MPI_ANY_TAG && statuses[2].MPI_TAG == MPI_ANY_TAG,
            "an empty status is not empty");
    require(statuses[3 + 2 * messages].MPI_TAG == messages, "a persistent request's status is wrong");
    for (int tag = 0; tag < messages; ++tag) {
      const MPI_Status& status = statuses[3 + 2 * tag];
      require(received[tag] == before && status.MPI_TAG == tag && status.MPI_SOURCE == before &&
                  requests[3 + 2 * tag] == MPI_REQUEST_NULL,
              "a message or its status is wrong");
    }
  }
  lasting.push_back(inactive);
  for (MPI_Request& request : lasting) MPI_Request_free(&request);
});

const Case waitall_with_a_failure("waitall_with_a_failure", [] {
  for (MPI_Comm on : {comm, MPI_COMM_WORLD, MPI_COMM_SELF}) MPI_Comm_set_errhandler(on, MPI_ERRORS_RETURN);
  std::array<int, 2> data{};
  std::array<MPI_Request, 2> requests = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  std::array<MPI_Status, 2> statuses{};
  if (rank == 0) MPI_Irecv(data.data(), 1, MPI_INT, 1, 0, comm, &requests[1]);
  if (rank == 1) MPI_Send(data.data(), 2, MPI_INT, 0, 0, comm);
  const LateSum sum(requests[0]);
  int code = MPI_Waitall(2, requests.data(), statuses.data());
  MPI_Error_class(code, &code);
  require(code == (rank == 0 ? MPI_ERR_IN_STATUS : MPI_SUCCESS), "the wait gave the wrong code");
  if (rank == 0) MPI_Error_class(statuses[1].MPI_ERROR, &code);
  require(rank != 0 || code == MPI_ERR_TRUNCATE, "the status does not hold the failure");
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  for (MPI_Comm on : {comm, MPI_COMM_WORLD, MPI_COMM_SELF}) MPI_Comm_set_errhandler(on, MPI_ERRORS_ARE_FATAL);
});

}  // namespace
}  // namespace conformance
