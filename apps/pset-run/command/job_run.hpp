#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "base/control/channel.hpp"
#include "cli/child.hpp"
#include "scheduler/meeting.hpp"
#include "scheduler/pool.hpp"
#include "scheduler/scheduler.hpp"

namespace colltool::pset_run {

using Clock = std::chrono::steady_clock;

class JobRun;

// One connection: a stranger at first, then a job's process or a command of the owner.
struct Peer {
  enum class Stage { working, finalizing, ended };

  Channel channel;
  std::optional<pid_t> pid;  // set if it is this user's, on this node
  Clock::time_point admitted;
  JobRun* job = nullptr;
  int index = -1;  // its rank at launch
  int updates = 0;
  Stage stage = Stage::working;
  bool asks_to_end = false;   // it waits to hear whether to end MPI now
  bool ends_at_exit = false;  // the library has put its MPI_Finalize off until then
  bool has_more = false;      // its turn ended with messages unread
  bool is_dropped = false;
};

// A launched job: its launcher, its processes, and how it ends.
class JobRun {
 public:
  using Log = std::function<void(const std::string& text, bool is_error)>;
  JobRun(scheduler::Scheduler& scheduler, int index, pid_t launcher, std::string token, Log log);

  bool has_token(const std::string& token) const;
  // These two throw Error for a message that makes no sense.
  void admit(Peer& peer, int index);
  void handle(Peer& peer, const Message& message);
  void lose(Peer& peer);
  void offer(const scheduler::Offer& offer);

  // `is_delivered`: the terminal has sent the signal to the launcher too.
  void pass_signal(int number, bool is_delivered);
  void reap();
  // Deals with what is due, and gives the time at which more is.
  Clock::time_point keep_time();
  // Set once the launcher and all processes have gone.
  std::optional<int> exit_status() const;

 private:
  enum class Ending { none, teardown, failure, terminated };

  const scheduler::Job& job() const { return scheduler_.jobs()[index_]; }
  void handle_leader(Peer& peer, const Message& message);
  void submit(Peer& peer, const Message& message);
  void finish_change(Peer& peer, const Message& message);
  // Answers `ask`, unless that is worth putting off for processes to return.
  void answer();
  // Answers `try`, which leaves the step for a later call in that case.
  void answer_at_once();
  bool awaits_return() const;
  void close();

  void wake_spares(const Message& message);
  void take_back(Peer& peer);
  void tell_spare(int index, const Message& message);
  void count_spares();

  bool may_be_member(const Peer& peer) const;
  void tell_members(const Message& message);
  Message news() const;
  // After each message to rank 0 that a nonblocking call must act on.
  void call_meeting();
  void hear_of_call(Peer& peer, const Message& message);

  // Answers `finished`.
  void settle_ending();
  void meet_deadline();
  void watch_teardown();
  void end_after(Ending ending, Clock::duration grace);

  scheduler::Scheduler& scheduler_;
  int index_;
  pid_t launcher_;
  std::string token_;
  Log log_;
  std::list<Peer*> peers_;
  std::map<int, Peer*> launched_;         // by rank at launch; null once gone
  std::map<int, Message> kept_for_late_;  // for spares that have yet to connect
  Peer* leader_ = nullptr;
  scheduler::Pool pool_;
  std::vector<int> promised_;        // the joiners of the latest offer
  Clock::time_point patience_ends_;  // with those that have left
  bool is_asked_ = false;
  bool has_logged_wait_ = false, has_logged_giving_up_ = false;  // since the latest change
  std::optional<Clock::time_point> postpones_from_;
  bool has_named_leavers_ = false;
  std::optional<scheduler::Meeting> meeting_;
  int meetings_ = 0, epoch_ = 0;
  std::set<std::string> warnings_;
  bool is_closed_ = false, is_released_ = false, has_failed_ = false;
  int stopping_signal_ = 0;
  Ending ending_ = Ending::none;
  std::optional<Clock::time_point> deadline_;
  std::optional<int> launcher_status_;
};

}  // namespace colltool::pset_run
