#pragma once

#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/transport.hpp"

namespace colltool::team {

// Letters between a context's ranks, in the order sent. They arrive whichever collective each rank has
// called. A box, such as a team's id, keeps different readers' letters apart. The functions throw Error.
class Mail {
 public:
  explicit Mail(engine::Transport& transport) : transport_(transport) {}

  // None of these waits for a peer.
  void post(int peer, uint64_t box, std::string letter);
  // Sorts what has come into the boxes, and tells which of them hold letters.
  std::vector<uint64_t> fetch();
  // From what has been fetched.
  std::optional<std::string> take(int peer, uint64_t box);
  // Whether all that was posted has left.
  bool is_sent();

 private:
  struct Incoming {
    int peer;
    std::string letter;
    engine::Ticket ticket = 0;
    bool has_come = false;
  };

  bool drop_sent();

  engine::Transport& transport_;
  std::mutex mutex_;
  std::list<std::pair<std::string, engine::Ticket>> sending_;
  std::list<Incoming> receiving_;
  std::multimap<std::pair<uint64_t, int>, std::string> arrived_;  // by box and peer
};

}  // namespace colltool::team
