// Replaces the collective steps of plans by the steps of what serves them.
#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "plan/check/program.hpp"
#include "selection/selection.hpp"
#include "verify/problem.hpp"

namespace colltool::verify {

// The collectives of a group run one after another. All functions throw Fault if the members of a group do
// not make the same calls.
class Expander {
 public:
  // Gives a planner, a direct algorithm or a refusal. The layout is the group's.
  using Choose =
      std::function<selection::Candidate(const plan::Subgroup&, const Layout&, const colltool_call&)>;

  // It stays one collective step on each member, whose `peer` is its index in direct_runs().
  struct DirectRun {
    const registry::Algorithm* algorithm;
    plan::Subgroup group;
    uint64_t bytes;  // as rules count them
  };

  // With `synchronizing`, each collective starts with a barrier, as the host MPI's may.
  Expander(const Layout& layout, const colltool_call& operation, bool synchronizing, Choose choose)
      : layout_(layout), operation_(operation), synchronizing_(synchronizing), choose_(std::move(choose)) {}

  Program expand(int rank, const Program& program);
  // After all ranks.
  void check_attendance() const;
  const std::vector<DirectRun>& direct_runs() const { return direct_runs_; }

 private:
  class OfRank;

  // One collective of a group, as its first member called it.
  struct Turn {
    std::tuple<Collective, int32_t, uint64_t, bool, bool> signature;
    int rank;
    std::string step_name;
    uint64_t tag;  // the next one is for its barrier
    size_t members = 0;
  };
  struct Team {
    Layout layout;
    std::vector<Turn> turns;
  };

  Team& team_of(const plan::Subgroup& group);

  const Layout& layout_;
  const colltool_call& operation_;
  bool synchronizing_;
  Choose choose_;
  std::map<std::tuple<colltool_level, int32_t, uint64_t>, Team> teams_;
  std::vector<DirectRun> direct_runs_;
  std::map<uint64_t, int32_t> direct_run_of_tag_;
  uint64_t last_tag_ = 0;
};

}  // namespace colltool::verify
