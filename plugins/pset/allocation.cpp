// A multiple-choice knapsack, solved exactly: unlike moving one slot at a time, this also finds changes
// that need slots from several jobs at once, such as a doubling.
#include "allocation.hpp"

namespace colltool::pset_policies {

std::vector<int> allocate(const std::vector<std::vector<Bid>>& bids, int slots) {
  struct Partial {
    int slots = 0;
    Worth worth{-1};  // less than any bid's
    int bid = 0;
    int previous = 0;
  };
  // After each job, the choices so far that no cheaper one equals, by rising slots and worth.
  std::vector<std::vector<Partial>> frontiers = {{{0, {}, 0, 0}}};
  for (const std::vector<Bid>& job : bids) {
    std::vector<Partial> best(slots + 1);
    for (int previous = 0; previous < std::ssize(frontiers.back()); ++previous) {
      const Partial& base = frontiers.back()[previous];
      for (int bid = 0; bid < std::ssize(job); ++bid) {
        const Partial next{base.slots + job[bid].slots, base.worth + job[bid].worth, bid, previous};
        if (next.slots <= slots && next.worth > best[next.slots].worth) best[next.slots] = next;
      }
    }
    std::vector<Partial>& frontier = frontiers.emplace_back();
    for (const Partial& partial : best) {
      if (partial.worth > (frontier.empty() ? Partial{} : frontier.back()).worth) frontier.push_back(partial);
    }
  }
  std::vector<int> chosen(bids.size());
  int at = static_cast<int>(frontiers.back().size()) - 1;
  for (size_t job = bids.size(); job-- > 0;) {
    chosen[job] = frontiers[job + 1].at(at).bid;
    at = frontiers[job + 1][at].previous;
  }
  return chosen;
}

}  // namespace colltool::pset_policies
