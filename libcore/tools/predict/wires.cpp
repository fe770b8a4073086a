#include "predict/wires.hpp"

#include <algorithm>

namespace colltool::predict {
namespace {

// A card shares its link among so many, and the rest wait their turn. SimGrid also takes time for every flow
// whenever it drops one.
constexpr int most_flows_from_a_card = 4;

}  // namespace

std::vector<uint32_t> Wires::bundle_added() {
  std::ranges::sort(added_);
  std::vector<uint32_t> fresh;
  for (auto first = added_.begin(); first != added_.end();) {
    const auto end = std::find_if(first, added_.end(), [&](const Message& other) {
      return other.from != first->from || other.to != first->to || other.bytes != first->bytes;
    });
    if (unused_flows_.empty()) {
      unused_flows_.push_back(flows_.size());
      flows_.emplace_back();
    }
    fresh.push_back(unused_flows_.back());
    unused_flows_.pop_back();
    flows_[fresh.back()].messages.assign(first, end);
    first = end;
  }
  added_.clear();
  std::ranges::sort(fresh, {}, [&](uint32_t id) {
    return std::pair(flows_[id].messages[0].time, flows_[id].messages[0].id);
  });
  return fresh;
}

void Wires::launch(double now) {
  for (const uint32_t id : bundle_added()) {
    stirred_cards_.push_back(flows_[id].messages[0].from);
    cards_[stirred_cards_.back()].waiting.push_back(id);
  }
  for (const int at : stirred_cards_) {
    for (Card& card = cards_[at]; card.flows < most_flows_from_a_card && !card.waiting.empty();
         card.waiting.pop_front())
      start(card.waiting.front(), now);
  }
  stirred_cards_.clear();
}

void Wires::start(uint32_t id, double now) {
  Flow& flow = flows_[id];
  const Message& first = flow.messages[0];
  const Link route = network_.route(first.from, first.to);
  const uint64_t bytes = std::max<uint64_t>(first.bytes * flow.messages.size(), 1);
  flow.latency = route.latency;
  flow.start = now;
  backlog_ += flow.seconds_alone = static_cast<double>(bytes) / route.bandwidth;
  if (cards_[first.from].flows++ == 0) ++busy_cards_;
  if (least_latency_ == 0 || route.latency < least_latency_) least_latency_ = route.latency;
  network_.start(id, first.from, first.to, bytes);
}

double Wires::tolerance() const {
  constexpr double share = 0.03, least_seconds = 1e-12;
  return std::max(share * std::max(least_latency_, busy_cards_ == 0 ? 0 : backlog_ / busy_cards_),
                  least_seconds);
}

void Wires::forget(uint32_t id) {
  backlog_ -= flows_[id].seconds_alone;
  stirred_cards_.push_back(flows_[id].messages[0].from);
  if (--cards_[stirred_cards_.back()].flows == 0) --busy_cards_;
  unused_flows_.push_back(id);
}

}  // namespace colltool::predict
