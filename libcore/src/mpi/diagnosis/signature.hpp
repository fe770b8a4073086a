#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpi/arguments.hpp"
#include "mpi/errors.hpp"

namespace colltool::mpi {

// What must match between the ranks of one call, as a list of numbers.
using Signature = std::vector<int64_t>;

Signature signature_of(const Arguments& arguments, const colltool_shape& shape);
// The first disagreement among all ranks' signatures, naming the ranks.
std::optional<MpiError> find_disagreement(const std::vector<Signature>& by_rank);

// As in "ranks 0-3, 7".
std::string name_ranks(const std::vector<int>& ranks);

}  // namespace colltool::mpi
