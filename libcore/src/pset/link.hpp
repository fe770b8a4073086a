#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/control/channel.hpp"
#include "pset/communicators.hpp"

namespace colltool::pset {

// This process's connection to pset-run. It lasts as long as the process, since pset-run takes its end,
// before MPI_Finalize, for a crash. If pset-run itself goes, the process ends.
class Link {
 public:
  // Null without pset-run. `index` is the rank at launch, or -1 in a spawned process. Later
  // calls give the same. Throws Error.
  static Link* open(int index);

  void send(const Message& message);
  Message wait();
  std::optional<Message> poll();
  // Waits for the call to a spare, which may not have reached the code that sets up signal handlers.
  Message sleep();

  // Tells pset-run that the job makes no more changes, if this process speaks for the job.
  void close_job();
  // Waits until all of a pool are ready for MPI_Finalize. False if one that has left works on for long: it
  // may be waiting for what this process does next.
  bool await_leavers();
  // Calls MPI_Finalize, and reports its end.
  static void finalize_mpi();

  bool is_leader = false;
  Backend backend = Backend::pool;
  int first_ranks = 0;
  int scripted_calls = 0;  // so many adapt calls take their sizes from --resize
  std::string job;
  Invocation invocation;

 private:
  explicit Link(Descriptor socket) : channel_(std::move(socket)) {}
  std::optional<Message> receive(int timeout_ms);
  void before_mpi_ends();

  Channel channel_;
  bool calls_finalize_ = false;
};

}  // namespace colltool::pset
