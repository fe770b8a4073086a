// What a job wants, from its info keys and its description.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/job.hpp"
#include "scheduler/model.hpp"

namespace colltool::scheduler {

using Info = std::map<std::string, std::string>;

// No gain that a model gives outweighs a duty.
struct Worth {
  int32_t duty = COLLTOOL_DUTY_NONE;
  double gain = 0;

  auto operator<=>(const Worth&) const = default;
};

// A change that a job could make, and its worth.
struct Option {
  Change change;
  Worth worth;
  double speedup_before = 0;
  double speedup_after = 0;

  bool operator==(const Option&) const = default;
};

// A warning for each key that a request does not read.
std::vector<std::string> unknown_key_warnings(const Info& info);

class Request {
 public:
  // `inherited` is the job's scaling model so far. Throws Error, naming the key.
  Request(const registry::Registry& registry, const JobSpec& job, const Info& info,
          const std::optional<Model>& inherited);

  // Whether anything asks for the job to be resized at all.
  bool is_active() const { return is_active_; }
  // The change that the program asks for outright, if any.
  Change demand() const { return demand_; }
  const Model& scaling() const { return scaling_; }
  const Model& scaling_after_change() const { return next_scaling_; }
  const std::vector<colltool_pset_sample>& reported_samples() const { return reported_; }

  // The changes within the request's own bounds, whatever the job's limits.
  std::vector<Option> options(const Situation& situation) const;
  std::string reason_for(const Option& option) const;

 private:
  void read_models(const registry::Registry& registry, const JobSpec& job, const Info& info);
  void read_counts(const Info& info);
  void read_sample(const Expression& triples);
  bool has_demand() const { return demand_ != Change{}; }
  double speedup(const Model& model, const Situation& situation, int ranks) const;

  Model scaling_;
  Model next_scaling_;
  Model operation_;
  Generator generator_;
  std::vector<colltool_pset_sample> reported_;
  Change demand_;
  int min_ranks_ = 0, max_ranks_ = 0, preferred_ranks_ = 0;  // 0: not given
  double priority_;
  bool is_active_;
};

}  // namespace colltool::scheduler
