#pragma once

#include <map>

#include "plan/assembler.hpp"
#include "plan/copy_run.hpp"
#include "plan/grouping.hpp"

namespace colltool::plan {

// What stands behind colltool_builder. Every function throws Error when it is misused.
class Builder {
 public:
  Builder(const colltool_shape& shape, const colltool_call& call);

  void repeat(uint64_t segment_bytes, int32_t window);
  colltool_place scratch(uint64_t bytes);
  void message(const Step& step);
  void local(const Step& step);
  void fence() {
    copies_.flush(steps_);
    steps_.fence();
  }
  void join_copies() { joins_copies_ = true; }
  int32_t group(const int32_t* members, int32_t count, colltool_level level, int32_t channel);
  int32_t listed_group(const colltool_rank_list* members, colltool_level level, int32_t channel);
  void collective(const colltool_subgroup_step* given);
  Plan finish();

 private:
  struct Extent {
    int64_t begin = 0, end = 0;
    void include(const Region& region);
    bool holds(const Region& region) const;
  };

  Plan& plan() { return steps_.plan(); }
  void append(const Step& step);
  int32_t add_group(Subgroup group, const RankList* list);
  void check_subgroup_call(const colltool_call& call, const Subgroup& group);
  void check_bounds(const Region& region);
  void check_overlaps(const Step& step);
  void check_same_start(const Region& region);

  const colltool_shape& shape_;
  const colltool_call& call_;
  Sequencer steps_;
  bool joins_copies_ = false;
  CopyRun copies_;
  std::vector<Region> regions_;
  std::vector<const RankList*> lists_;           // of each group, or null if the planner gave its members
  Extent readable_[2], writable_;                // of the send and recv buffers; of the recv buffer
  std::map<int64_t, uint64_t> segment_scratch_;  // the bytes asked for at each offset
  struct Start {
    int64_t offset = 0;
    bool used = false, mixed = false, written = false;
  };
  IntervalMap<Start> starts_;  // of the steps in the recv buffer, if the plan repeats
};

}  // namespace colltool::plan
