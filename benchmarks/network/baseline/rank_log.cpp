#include "rank_log.hpp"

#include <simgrid/actor.h>
#include <unistd.h>

#include <cstdio>

#include "base/hash.hpp"

namespace colltool::baseline {
namespace {

constexpr uint64_t most_messages = 10'000'000;

uint64_t messages = 0;
// Sends add a hash of their two ranks and tag, and receives take it away.
uint64_t imbalance = 0;

template <typename Value>
void append_bytes(std::string& out, const Value& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

void give_up(const std::string& reason) {
  std::fprintf(stderr, "%s\n", reason.c_str());
  _exit(1);
}

RankLog* RankLog::current() {
  if (all.empty()) return nullptr;
  const auto rank = static_cast<size_t>(sg_actor_self_get_pid() - 1);
  return rank < all.size() && all[rank].is_recording ? &all[rank] : nullptr;
}

std::string RankLog::serialize_all() {
  if (imbalance != 0) give_up("sends and receives do not pair up");
  std::string out;
  append_bytes(out, Header{.ranks = static_cast<uint32_t>(all.size()), .messages = messages});
  for (const RankLog& log : all) {
    append_bytes(out, uint64_t{log.events_.size()});
    out += log.events_;
  }
  return out;
}

uint32_t RankLog::prepare(const Event& message, bool is_persistent, const void* caller) {
  callers.insert(caller);
  requests_.push_back({.message = message, .is_persistent = is_persistent});
  return static_cast<uint32_t>(requests_.size() - 1);
}

void RankLog::start(uint32_t request) {
  Request& started = requests_[request];
  started.is_active = true;
  started.post = posts_++;
  const Event& event = started.message;
  codec_.encode(event, events_);
  if (event.kind == EventKind::recv) {
    imbalance -= hash_combine(uint64_t{event.target} << 32 | rank(), event.tag);
    return;
  }
  imbalance += hash_combine(uint64_t{rank()} << 32 | event.target, event.tag);
  sent_bytes += event.bytes;
  if (++messages > most_messages) give_up("more than " + std::to_string(most_messages) + " messages");
}

void RankLog::wait(uint32_t request) {
  Request& awaited = requests_[request];
  if (awaited.is_active) codec_.encode({EventKind::wait, awaited.post}, events_);
  awaited.is_active = false;
}

void RankLog::work(EventKind kind, uint64_t bytes) {
  if (bytes > 0) codec_.encode({.kind = kind, .bytes = bytes}, events_);
}

uint64_t RankLog::received_bytes(uint32_t request) const {
  const Event& recv = message(request);
  uint32_t earlier = 0;
  for (uint32_t at = 0; at < request; ++at) {
    const Event& other = message(at);
    if (other.kind == EventKind::recv && other.target == recv.target && other.tag == recv.tag) ++earlier;
  }
  const RankLog& sender = all[recv.target];
  for (uint32_t at = 0;; ++at) {
    while (at == sender.requests_.size()) {
      if (sender.has_finished) give_up("a rank waits for a message that is never sent");
      sg_actor_sleep_for(1);
    }
    const Event& send = sender.message(at);
    if (send.kind == EventKind::send && send.target == rank() && send.tag == recv.tag && earlier-- == 0)
      return send.bytes;
  }
}

}  // namespace colltool::baseline
