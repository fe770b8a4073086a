#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "mpi/host.hpp"

namespace colltool::mpi {

class Group {
 public:
  Group() = default;
  explicit Group(MPI_Comm comm) { host.Comm_group(comm, &handle); }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() {
    if (handle != MPI_GROUP_NULL) host.Group_free(&handle);
  }

  int size() const {
    int size = 0;
    host.Group_size(handle, &size);
    return size;
  }

  // The members' ranks in `all`, or nothing if one of them is outside.
  std::optional<std::vector<int>> ranks_in(const Group& all) const {
    std::vector<int> ranks(size()), translated(ranks.size(), MPI_UNDEFINED);
    std::iota(ranks.begin(), ranks.end(), 0);
    host.Group_translate_ranks(handle, static_cast<int>(ranks.size()), ranks.data(), all.handle,
                               translated.data());
    if (std::ranges::find(translated, MPI_UNDEFINED) != translated.end()) return std::nullopt;
    return translated;
  }

  MPI_Group handle = MPI_GROUP_NULL;
};

}  // namespace colltool::mpi
