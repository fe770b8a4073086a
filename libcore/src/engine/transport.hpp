// What the engine needs from the layer that moves messages: MPI, or threads in tests.
#pragma once

#include <colltool/plugin/direct.h>

#include <cstdint>
#include <memory>
#include <span>

namespace colltool::engine {

// Names a transfer in flight; only the transport knows what it holds.
using Ticket = uint64_t;

// Errors are the transport's own positive codes, or this one.
inline constexpr int direct_algorithm_failed = -1;

// Ranks on which the host's own collectives can run, one at a time.
class NativeGroup {
 public:
  virtual ~NativeGroup() = default;
  // Runs the collective to its end if `ticket` is null, and otherwise only starts it.
  virtual int start(const colltool_operands& operands, Ticket* ticket) = 0;
};

// Peers are ranks of the context. Functions that return int give 0 or an error.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual int send(const void* from, uint64_t bytes, int peer, int tag, Ticket& ticket) = 0;
  virtual int recv(void* to, uint64_t bytes, int peer, int tag, Ticket& ticket) = 0;
  virtual int test(Ticket& ticket, bool& done) = 0;
  // Gives up a message after a failure elsewhere.
  virtual void abandon(Ticket& ticket) = 0;
  // Lets the program's own communication move while we wait.
  virtual void progress() = 0;
  // Collective among the members, who all give the same id. Null, on all of them, if none can be made.
  virtual std::unique_ptr<NativeGroup> make_group(std::span<const int> members, uint64_t id) = 0;
};

}  // namespace colltool::engine
