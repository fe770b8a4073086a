#include "observe/relay.hpp"

namespace colltool::observe {

// A k-nomial tree, most of whose edges stay within a node.
Relay::Relay(const plan::Sequence& members, int rank, uint64_t box) : box_(box) {
  constexpr int64_t radix = 4;
  for (int64_t distance = 1; distance < members.size(); distance *= radix) {
    if (const int64_t beyond = rank % (distance * radix); beyond != 0) {
      parent_ = members[static_cast<int>(rank - beyond)];
      break;
    }
    for (int64_t child = rank + distance; child < std::min<int64_t>(rank + distance * radix, members.size());
         child += distance)
      children_.push_back(members[static_cast<int>(child)]);
  }
}

bool Relay::advance(team::Mail& mail) {
  for (; heard_ < children_.size(); ++heard_) {
    const std::optional<std::string> theirs = mail.take(children_[heard_], box_);
    if (!theirs) return false;
    take_in(*theirs);
  }
  if (parent_ >= 0 && !std::exchange(has_written_, true)) mail.post(parent_, box_, letter());
  const std::optional<std::string> answered = parent_ >= 0 ? mail.take(parent_, box_) : answer();
  if (!answered) return false;
  for (const int child : children_) mail.post(child, box_, *answered);
  receive(*answered);
  return true;
}

void Courier::hand_in(std::shared_ptr<Relay> relay) {
  const std::scoped_lock lock(handing_in_);
  handed_in_.push_back(std::move(relay));
}

bool Courier::poll() {
  const std::unique_lock lock(polling_, std::try_to_lock);
  if (!lock) return false;
  std::vector<uint64_t> boxes = mail_.fetch();
  std::unique_lock handing_in(handing_in_);
  std::vector<std::shared_ptr<Relay>> relays = std::exchange(handed_in_, {});
  handing_in.unlock();
  for (std::shared_ptr<Relay>& relay : relays) {
    relay->begin();
    boxes.push_back(relay->box_);
    pending_[boxes.back()] = std::move(relay);
  }
  bool has_ended_any = false;
  for (const uint64_t box : boxes) {
    const auto found = pending_.find(box);
    if (found == pending_.end() || !found->second->advance(mail_)) continue;
    pending_.erase(found);
    has_ended_any = true;
  }
  return has_ended_any;
}

// Null stands for any.
bool Courier::is_pending(const Relay* relay) {
  const std::scoped_lock lock(polling_, handing_in_);
  return !handed_in_.empty() || (relay != nullptr ? pending_.contains(relay->box_) : !pending_.empty());
}

void Courier::see_through(const std::shared_ptr<Relay>& relay) {
  hand_in(relay);
  for (poll(); is_pending(relay.get()); poll()) clock_.yield();
}

void Courier::finish() {
  constexpr std::chrono::seconds patience{5};
  for (team::Time since = clock_.now();
       (is_pending(nullptr) || !mail_.is_sent()) && clock_.now() - since < patience; clock_.yield()) {
    if (poll()) since = clock_.now();
  }
  const std::scoped_lock lock(polling_);
  pending_.clear();
}

}  // namespace colltool::observe
