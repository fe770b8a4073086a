// Our requests in a program's array.
#pragma once

#include <boost/container/small_vector.hpp>

#include "mpi/request_table.hpp"

namespace colltool::preload {

// As for a collective of the host's. Like MPI, it leaves MPI_ERROR alone.
inline void set_empty(MPI_Status* status) {
  if (status == MPI_STATUS_IGNORE || status == nullptr) return;
  const int error = status->MPI_ERROR;
  *status = mpi::runtime.empty_status;
  status->MPI_ERROR = error;
}

// While this lives, our requests read as null in the array, which can so go to the host. That includes
// inactive ones, which MPICH 4.0's MPI_Testany would take for active.
class OwnRequests {
 public:
  // With `only_looks`, as in MPI_Request_get_status, the requests stay open.
  OwnRequests(int count, MPI_Request* requests, bool only_looks = false);
  OwnRequests(const OwnRequests&) = delete;
  OwnRequests& operator=(const OwnRequests&) = delete;
  ~OwnRequests();

  // Of the open ones.
  bool is_empty() const { return own_.empty(); }
  // False if the host has nothing to do.
  bool has_others() const { return has_others_; }

  // Advances them, and tells how many have ended.
  size_t test();
  bool test_all() { return test() == own_.size(); }
  void wait_all(engine::Chore* chore);
  // Lets the host test all of the rest, which its file requests need in order to move, but complete none.
  int while_pending(mpi::HostCall test_all_on_host, MPI_Status* statuses);

  // Each tells of those that have ended, as its MPI call does, and gives that call's code. `hosts_code` is
  // what the host said of the rest of the array.
  int deliver_any(int* index, MPI_Status* status);
  int deliver_all(int hosts_code, MPI_Status* statuses);
  int deliver_some(int hosts_code, int* finished, int* indexes, MPI_Status* statuses);

 private:
  struct Own {
    int index;
    mpi::HandleRecord* record;  // null once it is delivered
  };

  mpi::HandleRecord::Outcome deliver(Own& own);
  template <typename PlaceOf>
  int deliver_ended(int hosts_code, MPI_Status* statuses, int hosts_statuses, PlaceOf place_of);

  std::span<MPI_Request> requests_;
  boost::container::small_vector<Own, 32> own_;
  boost::container::small_vector<Own, 32> inactive_;
  bool only_looks_;
  bool has_others_ = false;
};

}  // namespace colltool::preload
