// Messages between threads, unbuffered: a send ends only when its receive has taken it.
#pragma once

#include <atomic>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>

#include "engine/transport.hpp"

namespace colltool::testing {

inline constexpr int injected_error = 77;

struct PostOffice {
  struct Letter {
    void* data;
    uint64_t bytes;
    bool is_delivered = false;
    bool has_wrong_length = false;
  };
  struct Route {
    std::deque<Letter*> sends, receives;
  };

  std::mutex mutex;
  std::deque<Letter> letters;
  std::map<std::tuple<int, int, int>, Route> routes;
  std::multiset<std::pair<int, int>> group_tags;  // rank and tag
  std::atomic<bool> was_aborted{false};
  std::atomic<int> highest_tag{-1};
  std::atomic<bool> has_failed{false};
};

// Thrown at the ranks that would wait for a failed one for ever.
struct PeerFailed : std::exception {};

class MailTransport : public engine::Transport {
 public:
  MailTransport(PostOffice& office, int rank, int team_tags)
      : office_(office), rank_(rank), team_tags_(team_tags) {}

  // Sends, receives and finished tests count down; the one that finds 0 fails.
  int calls_until_failure = -1;

  int tag_count() const override { return team_tags_ + 1; }

  int send(const void* from, uint64_t bytes, int peer, int tag, engine::Ticket& ticket) override {
    return post({rank_, peer, tag}, &PostOffice::Route::sends, const_cast<void*>(from), bytes, ticket);
  }

  int recv(void* to, uint64_t bytes, int peer, int tag, engine::Ticket& ticket) override {
    return post({peer, rank_, tag}, &PostOffice::Route::receives, to, bytes, ticket);
  }

  int test(engine::Ticket& ticket, bool& done) override {
    const std::scoped_lock lock(office_.mutex);
    done = office_.letters[ticket].is_delivered;
    return office_.letters[ticket].has_wrong_length ? engine::size_mismatch : done ? count_call() : 0;
  }

  std::optional<engine::Envelope> probe(int tag) override {
    const std::scoped_lock lock(office_.mutex);
    for (const auto& [key, route] : office_.routes) {
      const auto [from, to, its_tag] = key;
      if (to == rank_ && its_tag == tag && !route.sends.empty())
        return engine::Envelope{from, route.sends.front()->bytes};
    }
    return std::nullopt;
  }

  void abort_job() override { office_.was_aborted = true; }

  void abandon(engine::Ticket& /*ticket*/) override {}

  void progress() override {
    if (office_.has_failed) throw PeerFailed();
  }

  std::unique_ptr<engine::HostGroup> make_group(std::span<const int> /*members*/, int tag) override {
    const std::scoped_lock lock(office_.mutex);
    office_.group_tags.emplace(rank_, tag);
    return nullptr;
  }

 private:
  int count_call() {
    if (calls_until_failure < 0 || calls_until_failure-- != 0) return 0;
    office_.has_failed = true;
    return injected_error;
  }

  int post(std::tuple<int, int, int> key, std::deque<PostOffice::Letter*> PostOffice::Route::*side,
           void* data, uint64_t bytes, engine::Ticket& ticket) {
    const std::scoped_lock lock(office_.mutex);
    if (const int error = count_call()) return error;
    office_.highest_tag = std::max<int>(office_.highest_tag, std::get<2>(key));
    ticket = office_.letters.size();
    PostOffice::Route& route = office_.routes[key];
    (route.*side).push_back(&office_.letters.emplace_back(PostOffice::Letter{data, bytes}));
    if (route.sends.empty() || route.receives.empty() || office_.has_failed) return 0;
    PostOffice::Letter& sent = *route.sends.front();
    PostOffice::Letter& received = *route.receives.front();
    received.has_wrong_length = sent.bytes != received.bytes;
    if (sent.bytes != 0 && !received.has_wrong_length) std::memcpy(received.data, sent.data, sent.bytes);
    sent.is_delivered = received.is_delivered = true;
    route.sends.pop_front();
    route.receives.pop_front();
    return 0;
  }

  PostOffice& office_;
  int rank_;
  int team_tags_;
};

}  // namespace colltool::testing
