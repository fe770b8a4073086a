// A team's ranks as a tree that follows the machine. Each stage joins the groups of the stage below into
// larger ones, and the last into one. The ranks have places, in an order in which every group is a range.
#pragma once

#include <colltool/plugin/direct.h>

#include <map>
#include <vector>

namespace shm {

class Groups {
 public:
  struct Group {
    int first_member;  // a group of the stage below; in stage 0, a place
    int members;
    int begin, end;  // places

    bool holds(int place) const { return place >= begin && place < end; }
  };

  // No group has more than `radix` members. With `keeps_order` the places are the ranks, and only ranks that
  // follow one another join.
  Groups(const colltool_team& team, int radix, bool keeps_order);

  int stages() const { return static_cast<int>(stages_.size()); }
  const std::vector<Group>& stage(int index) const { return stages_[index]; }
  const Group& own(int stage) const { return stages_[stage][own_groups_[stage]]; }
  // This rank's index among the members of its group.
  int own_member(int stage) const {
    return (stage == 0 ? place_of(rank_) : own_groups_[stage - 1]) - own(stage).first_member;
  }
  Group member(int stage, const Group& group, int index) const {
    const int at = group.first_member + index;
    return stage == 0 ? Group{0, 0, at, at + 1} : stages_[stage - 1][at];
  }

  int rank_at(int place) const { return ranks_[place]; }
  int place_of(int rank) const { return places_[rank]; }
  const int* ranks_from(int place) const { return ranks_.data() + place; }

 private:
  void add_stage(const std::vector<int>& run_lengths, int most_members);

  int rank_;
  std::vector<int> ranks_, places_;
  std::vector<std::vector<Group>> stages_;
  std::vector<int> own_groups_;
};

// Makes each tree when a call first needs it.
class GroupTrees {
 public:
  explicit GroupTrees(const colltool_team& team) : team_(team) {}

  // A radix of 0 leaves it to the team.
  const Groups& get(int64_t radix, bool keeps_order) {
    const std::pair key(radix, keeps_order);
    if (latest_ == nullptr || latest_->first != key) latest_ = &*find(key);
    return latest_->second;
  }

 private:
  using Trees = std::map<std::pair<int64_t, bool>, Groups>;
  Trees::iterator find(Trees::key_type key);

  const colltool_team& team_;
  Trees trees_;
  const Trees::value_type* latest_ = nullptr;
};

inline constexpr int usual_radix = 8;
// Where ranks take turns on their processors, every further stage costs a round of turns.
inline constexpr int oversubscribed_radix = 128;

}  // namespace shm
