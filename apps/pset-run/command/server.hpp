#pragma once

#include <cstdio>
#include <list>
#include <map>
#include <memory>

#include "cli/launcher.hpp"
#include "pset-run/command/job_run.hpp"
#include "scheduler/hosts.hpp"
#include "scheduler/timeline.hpp"

namespace colltool::pset_run {

struct Workload {
  std::vector<scheduler::JobSpec> jobs;
  std::vector<Environment> environments;   // for each job
  std::vector<std::string> introductions;  // likewise: the first line of its log
  int slots = 0;
  const scheduler::Policy* policy = nullptr;
  scheduler::Hosts hosts;  // of the Slurm allocation, unless the user has named others
  cli::LaunchOptions launch;
  std::optional<std::string> network_address;  // "" for all of this node's
  std::string log_file, svg_file;
  bool is_quiet = false;
};

// The event loop of pset-run, between the scheduler, the launchers and the control sockets.
class Server : scheduler::Effects {
 public:
  explicit Server(Workload workload);
  // Runs all jobs, and returns the first exit status that is not 0.
  int run();

 private:
  void start(int job) override;
  void offer(int job, const scheduler::Offer& offer) override { runs_.at(job).offer(offer); }
  void moved(int job) override;
  void log(int job, const std::string& decision) override { write_log(job, decision, false); }
  void write_log(int job, const std::string& text, bool is_error);

  double seconds() const override { return std::chrono::duration<double>(Clock::now() - started_).count(); }
  const scheduler::Hosts& place(int job);
  // Ends the jobs that have yet to start.
  void give_up(const std::string& why, int status, bool is_error);
  void draw();
  // Deals with what is due, and returns the milliseconds until more is.
  int keep_time();
  void wait_for_events(int timeout_ms);
  void accept_from(const Descriptor& listener, bool is_local);
  void read_from(Peer& peer);
  void greet(Peer& peer, const Message& message);
  void read_signals();
  void sweep();

  Workload workload_;
  scheduler::Scheduler scheduler_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> log_file_{nullptr, std::fclose};
  Environment contact_;  // how processes find us
  Descriptor signals_, local_listener_, network_listener_;
  std::list<Peer> peers_;
  std::map<int, JobRun> runs_;
  std::map<int, scheduler::Hosts> placements_;
  scheduler::Timeline timeline_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point accepts_from_;
  int status_ = 0;
};

}  // namespace colltool::pset_run
