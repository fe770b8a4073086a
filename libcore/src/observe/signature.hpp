#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/call.hpp"

namespace colltool::observe {

// What must match between the ranks of one call, as a list of numbers.
using Signature = std::vector<int64_t>;

Signature signature_of(const team::Call& call);
Form form_of(const Signature& signature);

// The first disagreement among all ranks' signatures, naming the ranks.
std::optional<team::CallError> find_disagreement(const std::vector<Signature>& by_rank);

// As in "ranks 0-3, 7".
std::string name_ranks(const std::vector<int>& ranks);

}  // namespace colltool::observe
