// MPI_Waitall. While it waits for a request of ours the host's must be polled too, since file requests move
// only so; and MPICH's own never yields. MPI_Testall is no way round, since MPICH's fails on persistent
// collectives, partitioned requests and long arrays. So requests are tested one by one.
#include <sched.h>

#include "api/preload/own_requests.hpp"
#include "api/preload/request_calls.hpp"

namespace colltool::preload {
namespace {

using namespace mpi;

class Waitall final : engine::Chore {
 public:
  Waitall(const Host& following, int count, MPI_Request* requests, MPI_Status* statuses)
      : following_(following),
        requests_(requests, count),
        statuses_(statuses != MPI_STATUSES_IGNORE ? statuses : nullptr) {}

  int wait() {
    OwnRequests own(static_cast<int>(requests_.size()), requests_.data());
    if (own.is_empty()) return wait_for_host();
    own.wait_all(own.has_others() ? this : nullptr);
    return own.deliver_all(own.has_others() ? wait_for_host() : MPI_SUCCESS, hosts_statuses());
  }

 private:
  struct Finished {
    size_t index;
    MPI_Request handle;  // not null if it is persistent
    MPI_Status status;
  };
  struct Polled {
    std::vector<size_t> open;  // the first of the array last
    size_t turn = 0;
    std::vector<Finished> finished;
    int failure = MPI_SUCCESS;
  };

  MPI_Status* hosts_statuses() const { return statuses_ != nullptr ? statuses_ : MPI_STATUSES_IGNORE; }

  int wait_for_host() {
    if (yields(following_)) wait_yielding();
    if (!polled_)
      return following_.Waitall(static_cast<int>(requests_.size()), requests_.data(), hosts_statuses());
    return finish();
  }

  Polled& polled() {
    if (polled_) return *polled_;
    polled_ = Polled{};
    for (size_t index = requests_.size(); index-- > 0;) {
      if (requests_[index] != MPI_REQUEST_NULL) polled_->open.push_back(index);
    }
    return *polled_;
  }

  // MPI_Testsome reports a failure as MPI_Waitall does, and tells an inactive request from a finished one.
  bool test_at(size_t position) {
    Polled& state = *polled_;
    Finished result{state.open[position]};
    result.status.MPI_ERROR = MPI_SUCCESS;
    int finished = MPI_UNDEFINED;
    int ignored = 0;
    state.failure = host.Testsome(1, &requests_[result.index], &finished, &ignored, &result.status);
    if (state.failure == MPI_SUCCESS && finished == 0) return false;
    result.handle = requests_[result.index];
    if (finished == 1) state.finished.push_back(result);
    state.open[position] = state.open.back();
    state.open.pop_back();
    return true;
  }

  bool has_more_to_test() { return !polled().open.empty() && polled_->failure == MPI_SUCCESS; }

  // Each in turn, so that a step costs the same however many there are.
  void run() override {
    if (has_more_to_test()) test_at(polled_->turn++ % polled_->open.size());
  }

  void wait_yielding() {
    while (has_more_to_test()) {
      if (test_at(polled_->open.size() - 1)) continue;
      if (polled_->open.size() > 1) run();
      sched_yield();
    }
  }

  // The host completes all that was not finished here, and fills in the other statuses in its own way.
  int finish() {
    int code = polled_->failure;
    for (const Finished& finished : polled_->finished) requests_[finished.index] = MPI_REQUEST_NULL;
    if (code == MPI_SUCCESS) {
      code = following_.Waitall(static_cast<int>(requests_.size()), requests_.data(), hosts_statuses());
    } else {
      for (size_t index = 0; statuses_ != nullptr && index < requests_.size(); ++index)
        statuses_[index].MPI_ERROR = requests_[index] != MPI_REQUEST_NULL ? MPI_ERR_PENDING : MPI_SUCCESS;
    }
    for (const Finished& finished : polled_->finished) {
      requests_[finished.index] = finished.handle;
      if (statuses_ != nullptr) statuses_[finished.index] = finished.status;
    }
    return code;
  }

  const Host& following_;
  std::span<MPI_Request> requests_;
  MPI_Status* statuses_;
  std::optional<Polled> polled_;  // once the host's requests have had to be polled
};

}  // namespace

int waitall(const Host& following, int count, MPI_Request* requests, MPI_Status* statuses) {
  const bool is_valid =
      count > 0 && requests != nullptr && (statuses != nullptr || statuses == MPI_STATUSES_IGNORE);
  return is_valid ? Waitall(following, count, requests, statuses).wait()
                  : following.Waitall(count, requests, statuses);
}

}  // namespace colltool::preload
