#include "team/mail.hpp"

#include <algorithm>
#include <climits>
#include <cstring>

#include "team/call.hpp"

namespace colltool::team {
namespace {

void check_mail(int error) {
  if (error != 0)
    throw CallError(CallError::Kind::transport, "a message between colltool's ranks failed", error);
}

}  // namespace

// A letter ends with its box, since all share one tag.
void Mail::post(int peer, uint64_t box, std::string letter) {
  letter.append(reinterpret_cast<const char*>(&box), sizeof box);
  const std::scoped_lock lock(mutex_);
  auto& [kept, ticket] = sending_.emplace_back(std::move(letter), 0);
  check_mail(transport_.send(kept.data(), kept.size(), peer, transport_.mail_tag(), ticket));
  drop_sent();
}

bool Mail::drop_sent() {
  for (bool done = false; !sending_.empty(); sending_.pop_front()) {
    check_mail(transport_.test(sending_.front().second, done));
    if (!done) break;
  }
  return sending_.empty();
}

bool Mail::is_sent() {
  const std::scoped_lock lock(mutex_);
  return drop_sent();
}

std::vector<uint64_t> Mail::fetch() {
  const std::scoped_lock lock(mutex_);
  while (const std::optional<engine::Envelope> envelope = transport_.probe(transport_.mail_tag())) {
    Incoming& next = receiving_.emplace_back(Incoming{envelope->peer, std::string(envelope->bytes, '\0')});
    check_mail(transport_.recv(next.letter.data(), next.letter.size(), next.peer, transport_.mail_tag(),
                               next.ticket));
  }
  std::vector<int> slow_peers;  // whose later letters must wait
  for (auto next = receiving_.begin(); next != receiving_.end();) {
    if (!next->has_come) check_mail(transport_.test(next->ticket, next->has_come));
    if (!next->has_come || std::ranges::count(slow_peers, next->peer) != 0) {
      slow_peers.push_back((next++)->peer);
      continue;
    }
    std::string& letter = next->letter;
    uint64_t box = 0;
    std::memcpy(&box, &letter[letter.size() - sizeof box], sizeof box);
    letter.resize(letter.size() - sizeof box);
    arrived_.emplace(std::pair(box, next->peer), std::move(letter));
    next = receiving_.erase(next);
  }
  std::vector<uint64_t> boxes;
  for (auto first = arrived_.begin(); first != arrived_.end();
       first = arrived_.upper_bound({boxes.back(), INT_MAX}))
    boxes.push_back(first->first.first);
  return boxes;
}

std::optional<std::string> Mail::take(int peer, uint64_t box) {
  const std::scoped_lock lock(mutex_);
  const auto [oldest, end] = arrived_.equal_range({box, peer});
  if (oldest == end) return std::nullopt;
  return std::move(arrived_.extract(oldest).mapped());
}

}  // namespace colltool::team
