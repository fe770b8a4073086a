#pragma once

#include <memory>

#include "base/collective.hpp"
#include "base/error.hpp"
#include "engine/operation.hpp"
#include "team/timing.hpp"

namespace colltool::team {

class Team;
struct Call;

// Moves data between the program's buffers and their packed bytes.
class Packing {
 public:
  // Before each run. It gives the operands the copies' addresses, or a packer if the algorithm can use one.
  virtual void pack(bool takes_packer) = 0;
  virtual void unpack() = 0;
  virtual bool is_in_pieces(bool is_send) const = 0;

 protected:
  ~Packing() = default;
};

// What an observer still has to do for a call.
class Inspection {
 public:
  virtual ~Inspection() = default;
  // Whether the call may count as finished.
  virtual bool is_over() = 0;
  // The program now waits for the call.
  virtual void begin_waiting() = 0;
  // After a run that succeeded. Throws CallError.
  virtual void conclude() = 0;
};

// Sees every call, in `start`. All but `left` may throw CallError.
class Observer {
 public:
  virtual void entered(Call& call) = 0;
  // The call is bound and packed, and colltool is about to run it.
  virtual void starting(Call& call) = 0;
  // `start` returns or throws.
  virtual void left(Call& call) noexcept = 0;

 protected:
  ~Observer() = default;
};

// Whether a rank's own arguments allow it to take part.
enum class Validity : uint8_t {
  valid,
  left_to_host,  // which reports the mistake, if it takes it for one
  truncated,     // the block that the rank sends to itself differs in size from the one that it receives
};

// The place in a program or library to which a call returns.
struct Site {
  const char* object = "";  // its file; equal texts have one address
  uint64_t offset = 0;

  bool operator==(const Site&) const = default;
};

// A collective in any form, whoever asks for it. `operands` describes it in packed bytes.
struct Call : engine::Operation {
  Team* team = nullptr;               // null where colltool does not serve the communicator
  const char* host_reason = nullptr;  // why the host MPI gets it whatever the rules say; the text lasts
  Packing* packing = nullptr;         // null if the buffers are packed as they are
  Validity validity = Validity::valid;
  Form form = Form::blocking;
  bool allows_messages = true;    // false if nothing would drive them
  bool defers_reduction = false;  // until it is concluded
  int rank = 0;
  int ranks = 1;
  bool may_differ_from_host =
      false;  // of a neighborhood collective, where libraries order its blocks differently

  std::shared_ptr<const engine::Binding> kept_binding;  // while it is pending, or as long as it is persistent
  const registry::Algorithm* algorithm = nullptr;       // that served its latest start; null: the host MPI

  // For observers.
  std::unique_ptr<Inspection> inspection;
  Timing timing;
  bool is_learning = false;  // of a persistent call, which is then bound at each start
  int starts_before_learning = 0;
  int file_function =
      -1;  // a call of MPI-IO is described as a barrier, with this one of base/file_functions.h
  const char* note = nullptr;  // for the report, in place of the binding's; the text lasts
  struct {
    Time time;
    uint64_t bytes;
    const char* note;
    Site site;
  } on_entry{};                       // for the report, since a call forgets some of that when it ends
  int operation_without_kernel = -1;  // a reduce::Operation, where colltool has no kernel for it
};

// A call has failed. With no text, the user has been told why.
struct CallError : Error {
  enum class Kind { transport, truncation, root, arguments, operation, count, type, wrong_result, other };

  CallError(Kind its_kind, const std::string& text, int its_code = 0)
      : Error(text), kind(its_kind), code(its_code) {}
  Kind kind;
  int code;  // the transport's own
};

}  // namespace colltool::team
