#include "predict/wires.hpp"

#include <algorithm>

namespace colltool::predict {

void Wires::launch(double now) {
  std::ranges::sort(waiting_);
  for (auto first = waiting_.begin(); first != waiting_.end();) {
    const auto end = std::find_if(first, waiting_.end(), [&](const Message& other) {
      return other.from != first->from || other.to != first->to || other.bytes != first->bytes;
    });
    if (unused_flows_.empty()) {
      unused_flows_.push_back(flows_.size());
      flows_.emplace_back();
    }
    const uint32_t id = unused_flows_.back();
    unused_flows_.pop_back();
    Flow& flow = flows_[id];
    flow.messages.assign(first, end);
    flow.route = network_.route(first->from, first->to);
    flow.start = now;
    const uint64_t bytes = std::max<uint64_t>(first->bytes * flow.messages.size(), 1);
    backlog_ += flow.seconds_alone = static_cast<double>(bytes) / flow.route.bandwidth;
    if (flows_from_card_[first->from]++ == 0) ++busy_cards_;
    if (least_latency_ == 0 || flow.route.latency < least_latency_) least_latency_ = flow.route.latency;
    network_.start(id, first->from, first->to, bytes);
    first = end;
  }
  waiting_.clear();
}

double Wires::tolerance() const {
  constexpr double share = 0.02, least_seconds = 1e-12;
  return std::max(share * std::max(least_latency_, busy_cards_ == 0 ? 0 : backlog_ / busy_cards_),
                  least_seconds);
}

void Wires::forget(uint32_t id) {
  backlog_ -= flows_[id].seconds_alone;
  if (--flows_from_card_[flows_[id].messages[0].from] == 0) --busy_cards_;
  unused_flows_.push_back(id);
}

}  // namespace colltool::predict
