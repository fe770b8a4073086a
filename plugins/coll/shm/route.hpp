// One rank's way through a tree of groups, for one chunk. Each group has a head, which also heads one of its
// members. The heads change from chunk to chunk, so that all ranks share their work.
#pragma once

#include "groups.hpp"

namespace shm {

struct Route {
  // A member of a group, and the rank that heads it.
  struct Branch {
    int rank;
    int begin, end;  // places
  };
  // All ranks give the same.
  struct Wish {
    const Groups* groups = nullptr;
    uint64_t turn = 0;
    int anchor = 0;            // the place that heads all its groups in turn 0
    int first_pinned = 0;      // from this stage up, the anchor's member heads a group in every turn
    bool is_headless = false;  // The last stage has no head: its members are peers.

    bool operator==(const Wish&) const = default;
  };

  void find(const Wish& wish, int rank);
  int top_head() const;

  Wish wish;
  Branch own{};     // all that this rank stands for
  Branch parent{};  // the head above it, if not -1, with all that it stands for
  // By stage. Within one, those before this rank come first, and always the nearest first.
  std::vector<Branch> children;
  std::vector<int> child_ranks;
  std::vector<int> peers;  // in a headless last stage, in order, with this rank

 private:
  int heading_member(int stage, const Groups::Group& group) const;
  Branch branch(int stage, Groups::Group group) const;
};

}  // namespace shm
