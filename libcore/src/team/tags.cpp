#include "team/tags.hpp"

#include "base/hash.hpp"

namespace colltool::team {

// The id only says where to look first, so that teams seldom want the same block. Each rank then confirms.
// Two that did want the same one go on from different places, or they could take each other's for ever.
std::optional<int> Tags::agree_on_block(uint64_t team_id, Exchange& exchange) {
  constexpr int most_attempts = 32;
  for (int attempt = 0; attempt <= std::min(blocks_, most_attempts); ++attempt) {
    const uint64_t start = attempt == 0 ? team_id : hash_combine(team_id, 1);
    const int first_tag = static_cast<int>((start % blocks_ + attempt) % blocks_) * block_;
    const bool is_ours = try_take(first_tag);
    if (exchange.holds_everywhere(is_ours)) return first_tag;
    if (is_ours) give_back(first_tag);
  }
  return std::nullopt;
}

bool Tags::try_take(int first_tag) {
  const std::scoped_lock lock(mutex_);
  return taken_.insert(first_tag).second;
}

void Tags::give_back(int first_tag) {
  const std::scoped_lock lock(mutex_);
  [[maybe_unused]] const bool was_taken = taken_.erase(first_tag) != 0;
  COLLTOOL_INVARIANT(was_taken);
}

}  // namespace colltool::team
