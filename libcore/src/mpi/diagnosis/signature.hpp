#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpi/errors.hpp"
#include "mpi/native.hpp"

namespace colltool::mpi {

// What must match between the ranks of one call, as a list of numbers.
using Signature = std::vector<int64_t>;

Signature signature_of(const Arguments& arguments, Form form, const colltool_shape& shape);
// For a call whose operation, if it has one, is a user's.
Signature signature_of(const colltool_call& call, Form form, const colltool_shape& shape);
Form form_of(const Signature& signature);
std::string call_name(const Signature& signature);

// The first disagreement among all ranks' signatures, naming the ranks.
std::optional<MpiError> find_disagreement(const std::vector<Signature>& by_rank);

// As in "ranks 0-3, 7".
std::string name_ranks(const std::vector<int>& ranks);

}  // namespace colltool::mpi
