// Keeps the books on jobs, and carries out what a policy chooses for them. It knows no process, socket or
// clock: events come in as calls, and what follows from them goes out through Effects.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/job.hpp"
#include "scheduler/request.hpp"

namespace colltool::scheduler {

using registry::Policy;

// Throws Error with the choices.
const Policy& find_policy(const registry::Registry& registry, const std::string& name);

// A change that has been granted, and holds its slots until the job reports the outcome.
struct Offer {
  int add = 0;
  std::vector<int> leavers;
  bool is_dictated = false;
  bool is_taken = false;
  std::optional<Model> scaling;  // the job's from then on
};

struct Job {
  enum class Stage { future, waiting, running, closing, ended };
  struct Times {
    double seconds = 0;
    double count = 0;
  };

  JobSpec spec;
  Stage stage = Stage::future;
  int ranks = 0;
  int spares = 0;       // that can join now
  int spares_away = 0;  // have left, and may yet return
  double start_seconds = 0;
  int changes = 0;
  size_t steps_done = 0;
  bool is_connected = false;  // its rank 0 can be given offers
  bool is_pending = false;    // it has a request that is not yet granted
  bool is_held = false;       // models leave it alone
  std::optional<Request> request;
  std::optional<Step> command;
  std::optional<Offer> offer;
  std::map<int, Times> measured;   // by size
  std::map<int, double> reported;  // seconds, by size
  std::optional<Model> scaling;
  std::optional<std::vector<Option>> options;  // kept until something changes
  std::string last_refusal;

  int target() const { return offer ? ranks + offer->add - static_cast<int>(offer->leavers.size()) : ranks; }
};

class Effects {
 public:
  virtual ~Effects() = default;
  virtual double seconds() const = 0;
  virtual void start(int job) = 0;
  virtual void offer(int job, const Offer& offer) = 0;
  // It has begun to wait, started, changed its size or ended.
  virtual void moved(int job) = 0;
  virtual void log(int job, const std::string& decision) = 0;
};

class Scheduler {
 public:
  // Throws Error if a job's model or generator is wrong.
  Scheduler(const registry::Registry& registry, const std::vector<JobSpec>& specs, int slots,
            const Policy& policy, Effects& effects);

  const std::vector<Job>& jobs() const { return jobs_; }

  // Starts and resizes what the events since the last call allow.
  void decide();

  void arrived(int job);
  void connected(int job);
  // Throws Error for bad info, and the job then keeps its size.
  void requested(int job, const Info& info, bool withdraws_offer);
  void timed(int job, double seconds, int count);
  void counted_spares(int job, int ready, int away);
  // Whether the growth that the job is about to ask for needs processes that have yet to return.
  bool awaits_spares(int job) const;
  // The job waits for an answer. False if there is no offer for it.
  bool asked(int job);
  // The job is about to wake its spares.
  void taken(int job);
  void finished_change(int job, int ranks, const std::string& failure);
  void closed(int job);
  void ended(int job);
  // Dictates a size, or with none gives the job back to its models. Throws Error with the reason why not.
  void commanded(int job, const std::optional<Step>& step);

 private:
  class Round;

  // Why the job's own limits forbid this change, or "".
  static std::string obstacle(const Job& job, Change change);
  static bool needs_those_away(const Job& job, Change change);
  const std::vector<Option>& options_of(Job& job);
  std::vector<Option> feasible_options(Job& job);
  int free_slots() const;
  // Each `why` is the policy's, or "". These two give false if it cannot be done yet.
  bool start(int job, const std::string& why);
  bool grant(int job, const Option& option, const std::string& why);
  void dictate(int job, const Step& step, const std::string& reason);
  void make_offer(int job, Offer offer, const std::string& reason);
  void explain_refusal(int job, const std::string& why);
  // "" unless the job waits for a decision.
  std::string why_it_stays(Job& job, const std::string& why);
  // For events that may alter the decisions.
  Job& touch(int job);

  const registry::Registry& registry_;
  std::vector<Job> jobs_;
  int slots_;
  const Policy& policy_;
  Effects& effects_;
  bool is_settled_ = false;
};

// The change that takes a job of `ranks` processes through this step. Throws as leavers_of does.
Change change_of(const Step& step, int ranks);

}  // namespace colltool::scheduler
