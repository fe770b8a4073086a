// Messages between nodes, while they wait for their cards and are on the links.
//
// SimGrid shares the links out anew whenever a flow starts or ends, which costs time for every flow. So
// things that happen within a tolerance of one another happen to it at once, and equal messages between two
// cards are then one flow. A message is given back the time by which it started early.
#pragma once

#include <deque>

#include "predict/network.hpp"

namespace colltool::predict {

class Wires {
 public:
  Wires(Network& network, int cards) : network_(network), cards_(cards) {}

  // It waits for launch(), at which `time` must be within the tolerance.
  void add(uint32_t message, int from, int to, uint64_t bytes, double time) {
    added_.push_back({from, to, bytes, time, message});
  }
  void launch(double now);
  // A small part of the time that a message takes at present.
  double tolerance() const;

  // Calls left(message, when its last byte left, its latency) for each of the flow's.
  template <typename Left>
  void end(uint32_t id, double now, Left left) {
    const Flow& flow = flows_[id];
    for (const Message& message : flow.messages)
      left(message.id, std::max(message.time, flow.start) + std::max(now - flow.start, flow.seconds_alone),
           flow.latency);
    forget(id);
  }

 private:
  struct Message {
    int from, to;
    uint64_t bytes;
    double time;
    uint32_t id;

    auto operator<=>(const Message&) const = default;
  };
  struct Flow {
    std::vector<Message> messages;
    double latency, start, seconds_alone;
  };
  struct Card {
    int flows = 0;
    std::deque<uint32_t> waiting;
  };

  std::vector<uint32_t> bundle_added();
  void start(uint32_t id, double now);
  void forget(uint32_t id);

  Network& network_;
  std::vector<Message> added_;
  std::vector<Flow> flows_;
  std::vector<uint32_t> unused_flows_;
  std::vector<Card> cards_;
  std::vector<int> stirred_cards_;  // which may have room for a flow that waits
  int busy_cards_ = 0;
  double backlog_ = 0;  // the seconds that all started flows would take, one after another
  double least_latency_ = 0;
};

}  // namespace colltool::predict
