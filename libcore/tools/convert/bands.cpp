#include <climits>

#include "convert/writers.hpp"

namespace colltool::convert {
namespace {

bool same_choice(const Stretch& a, const Stretch& b) {
  return a.rule == nullptr || b.rule == nullptr ? a.rule == b.rule : a.rule->choice == b.rule->choice;
}

std::vector<Stretch> stretches_without_holes(const std::vector<const Rule*>& rules) {
  constexpr uint64_t largest = std::numeric_limits<int64_t>::max();
  std::vector<Stretch> result;
  const auto start = [&](uint64_t bytes, const Rule* rule) {
    const Stretch next{{bytes, unbounded}, rule};
    if (!result.empty() && same_choice(result.back(), next)) return;
    if (!result.empty()) result.back().bytes.max = bytes - 1;
    result.push_back(next);
  };
  uint64_t reached = 0;
  for (const auto& [bytes, rule] : deciding_rules(rules, 1)) {
    if (bytes.min > reached) start(reached, nullptr);
    start(bytes.min, rule->choice.component.empty() ? nullptr : rule);
    reached = has_message_size(rule->when.collective) && bytes.max < largest ? bytes.max + 1 : unbounded;
    if (reached == unbounded) break;
  }
  if (reached != unbounded) start(reached, nullptr);
  if (result.size() == 1 && result[0].rule == nullptr) result.clear();
  return result;
}

}  // namespace

std::vector<Band> bands_of(const std::vector<const Rule*>& rules) {
  std::vector<uint64_t> starts = {1};
  for (const Rule* rule : rules) {
    const Range& ranks = rule->when.ranks;
    if (ranks.min > 1 && ranks.min <= INT_MAX) starts.push_back(ranks.min);
    if (ranks.max < INT_MAX) starts.push_back(ranks.max + 1);
  }
  std::sort(starts.begin(), starts.end());
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());

  std::vector<std::vector<const Rule*>> members(starts.size());
  for (const Rule* rule : rules) {
    auto start = std::lower_bound(starts.begin(), starts.end(), rule->when.ranks.min);
    for (; start != starts.end() && *start <= rule->when.ranks.max; ++start) {
      members[start - starts.begin()].push_back(rule);
    }
  }

  const auto is_same = [](const Stretch& a, const Stretch& b) {
    return a.bytes == b.bytes && same_choice(a, b);
  };
  std::vector<Band> bands;
  for (size_t i = 0; i < starts.size(); ++i) {
    std::vector<Stretch> stretches = stretches_without_holes(members[i]);
    if (!bands.empty()) {
      const std::vector<Stretch>& last = bands.back().stretches;
      if (std::equal(last.begin(), last.end(), stretches.begin(), stretches.end(), is_same)) continue;
      bands.back().ranks.max = starts[i] - 1;
    }
    bands.push_back({{starts[i], unbounded}, std::move(stretches)});
  }
  return bands;
}

}  // namespace colltool::convert
