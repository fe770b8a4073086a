#pragma once

#include <set>
#include <string>
#include <vector>

#include "format.hpp"

namespace colltool::baseline {

// Ends the process that makes the current recording, and gives the reason.
[[noreturn]] void give_up(const std::string& reason);

// What one rank does in the call that is being recorded. Requests are known by their index.
class RankLog {
 public:
  // By rank in the world; empty until a recording starts.
  static inline std::vector<RankLog> all;
  // The running rank's log, or null if its operations are to be real.
  static RankLog* current();
  // The recording as a file's bytes. Gives up unless sends and receives pair up.
  static std::string serialize_all();
  static inline uint64_t sent_bytes = 0;  // by all ranks
  // Addresses in the code that made requests.
  static inline std::set<const void*> callers;

  bool is_recording = false;
  bool has_finished = false;

  uint32_t prepare(const Event& message, bool is_persistent, const void* caller);
  void start(uint32_t request);
  void wait(uint32_t request);
  void work(EventKind kind, uint64_t bytes);

  const Event& message(uint32_t request) const { return requests_[request].message; }
  bool is_active(uint32_t request) const { return requests_[request].is_active; }
  bool is_persistent(uint32_t request) const { return requests_[request].is_persistent; }
  // The length of the send that matches this receive. Lets the other ranks run until that is posted.
  uint64_t received_bytes(uint32_t request) const;

 private:
  struct Request {
    Event message;
    uint32_t post = 0;
    bool is_persistent = false, is_active = false;
  };

  uint32_t rank() const { return static_cast<uint32_t>(this - all.data()); }

  std::vector<Request> requests_;
  EventCodec codec_;
  std::string events_;
  uint32_t posts_ = 0;
};

}  // namespace colltool::baseline
