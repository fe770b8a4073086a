// The first round is within groups of consecutive ranks. In later rounds the groups are numbered in mixed
// radixes, and ranks with the same place in their groups meet, digit by digit. Where the radixes do not
// divide p, some groups have one spare rank, which only sends in the first round and only receives in the
// last (after Rüfenacht, Bull and Booth 2016).
#include "meetings.hpp"

#include <algorithm>

#include "rounds.hpp"

namespace colltool::p2p {
namespace {

// Of the rounds after the first. They are nearly equal, but one that leaves no spare ranks is worth two
// messages.
std::vector<int> later_radixes(int ranks, int64_t largest) {
  std::vector<int> radixes;
  for (int rounds = rounds_for(ranks, largest); rounds > 1; --rounds) {
    const int room = ranks >> (rounds - 1);  // Each other round needs at least two ranks.
    const int least = std::min(least_radix(ranks, rounds), room);
    const int64_t most = std::min<int64_t>({least + 2, largest, room});
    int radix = least;
    while (radix <= most && ranks % radix != 0) ++radix;
    radixes.push_back(radix <= most ? radix : least);
    ranks /= radixes.back();
  }
  return radixes;
}

}  // namespace

std::vector<Meeting> meetings_of(int rank, int ranks, int64_t radix) {
  if (ranks == 1) return {};
  const std::vector<int> radixes = later_radixes(ranks, radix);
  int groups = 1;
  for (int each : radixes) groups *= each;
  const int size = ranks / groups, with_spare = ranks % groups;
  const auto first_of = [&](int group) { return group * size + std::min(group, with_spare); };
  const int group = rank < first_of(with_spare) ? rank / (size + 1) : (rank - with_spare) / size;
  const int place = rank - first_of(group);
  const bool is_spare = place == size;

  std::vector<Meeting> meetings(1);
  for (int member = first_of(group); member < first_of(group + 1); ++member) {
    if (!is_spare) meetings[0].operands.push_back(member);
    if (member != rank && member < first_of(group) + size) meetings[0].targets.push_back(member);
  }
  for (int stride = 1, round = 0; stride < groups; stride *= radixes[round++]) {
    const bool is_last = stride * radixes[round] == groups;
    if (is_spare && !is_last) continue;
    // The spare ranks listen at different places, so that none has to serve them all.
    const int own_digit = group / stride % radixes[round], lane = is_spare ? own_digit % size : place;
    Meeting& meeting = meetings.emplace_back();
    for (int digit = 0; digit < radixes[round]; ++digit) {
      const int other = group + (digit - own_digit) * stride;
      meeting.operands.push_back(first_of(other) + lane);
      if (is_spare) continue;
      if (other != group) meeting.targets.push_back(first_of(other) + lane);
      if (is_last && other < with_spare && digit % size == lane)
        meeting.targets.push_back(first_of(other) + size);
    }
  }
  return meetings;
}

}  // namespace colltool::p2p
