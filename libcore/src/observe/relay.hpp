// How observers bring what all ranks know together while the program runs. It needs no collective of the
// program's, outlives its communicators, and never waits.
#pragma once

#include <unordered_map>

#include "plan/sequence.hpp"
#include "team/mail.hpp"
#include "team/timing.hpp"

namespace colltool::observe {

// Letters go up a tree to its first rank, and an answer comes down.
class Relay {
 public:
  // `box` is equal on all members, and names no other relay.
  Relay(const plan::Sequence& members, int rank, uint64_t box);
  virtual ~Relay() = default;

 private:
  friend class Courier;

  // Gives whether it is over.
  bool advance(team::Mail& mail);

  virtual void begin() {}
  virtual void take_in(const std::string& childs_letter) = 0;
  // With all that was taken in. The first rank answers instead.
  virtual std::string letter() = 0;
  virtual std::string answer() = 0;
  virtual void receive(const std::string& answer) = 0;

  uint64_t box_;
  int parent_ = -1;
  std::vector<int> children_;
  size_t heard_ = 0;
  bool has_written_ = false;
};

// Moves one rank's relays. Any thread may call it that may call the transport.
class Courier {
 public:
  Courier(team::Mail& mail, engine::Clock& clock) : mail_(mail), clock_(clock) {}

  // Calls no transport.
  void hand_in(std::shared_ptr<Relay> relay);
  // Gives whether any relay ended. Throws Error, as the rest do.
  bool poll();
  // Polls until this relay is over.
  void see_through(const std::shared_ptr<Relay>& relay);
  // Once all ranks have handed everything in: ends all relays, but for those that ranks with unlike calls
  // have left open.
  void finish();

 private:
  bool is_pending(const Relay* relay);

  team::Mail& mail_;
  engine::Clock& clock_;
  std::mutex handing_in_;
  std::vector<std::shared_ptr<Relay>> handed_in_;
  std::mutex polling_;
  std::unordered_map<uint64_t, std::shared_ptr<Relay>> pending_;
};

}  // namespace colltool::observe
