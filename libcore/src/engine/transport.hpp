// What the engine needs from the layer that moves messages: MPI, or threads in tests.
#pragma once

#include <colltool/plugin/direct.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

namespace colltool::engine {

// Names a transfer in flight; only the transport knows what it holds.
using Ticket = uint64_t;

// Errors are the transport's own positive codes, or this one. After it, an operation still does the rest of
// its part, so that no peer waits for ever.
inline constexpr int size_mismatch = -1;

// Ranks on which the host MPI's own collectives can run, one at a time.
class HostGroup {
 public:
  virtual ~HostGroup() = default;
  // Runs the collective to its end if `ticket` is null, and otherwise only starts it.
  virtual int start(const colltool_operands& operands, Ticket* ticket) = 0;
};

struct Envelope {
  int peer;
  uint64_t bytes;
};

// Peers are ranks of the context. Functions that return int give 0 or an error.
class Transport {
 public:
  // Kept from the teams: the last tag is for observers' mail.
  int mail_tag() const { return tag_count() - 1; }

  virtual ~Transport() = default;
  virtual int tag_count() const = 0;
  virtual int send(const void* from, uint64_t bytes, int peer, int tag, Ticket& ticket) = 0;
  virtual int recv(void* to, uint64_t bytes, int peer, int tag, Ticket& ticket) = 0;
  virtual int test(Ticket& ticket, bool& done) = 0;
  // Tests up to `most_tested`, perhaps at the cost of one, and lists those that have ended in ascending
  // order. Gives their number.
  struct Ended {
    int index, error;
  };
  static constexpr size_t most_tested = 64;
  virtual int test_some(std::span<Ticket> tickets, Ended* ended) {
    int count = 0;
    for (int index = 0; index < std::ssize(tickets); ++index) {
      bool done = false;
      if (const int error = test(tickets[index], done); done || error != 0) ended[count++] = {index, error};
    }
    return count;
  }
  // A message with this tag that has come from any peer, and is not being received.
  virtual std::optional<Envelope> probe(int tag) = 0;
  // Gives up a message after a failure elsewhere.
  virtual void abandon(Ticket& ticket) = 0;
  // Lets the program's own communication move while we wait.
  virtual void progress() = 0;
  // Collective among the members, who give a tag that none of them uses for anything else meanwhile. Null,
  // on all of them, if no group can be made.
  virtual std::unique_ptr<HostGroup> make_group(std::span<const int> members, int tag) = 0;
  // Ends all ranks of the job, from any thread.
  virtual void abort_job() = 0;
};

}  // namespace colltool::engine
