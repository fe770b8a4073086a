#include "team/mail.hpp"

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

std::optional<std::string> Mail::collect(int peer, uint64_t box) {
  const std::scoped_lock lock(mutex_);
  while (const std::optional<uint64_t> bytes = transport_.probe(peer, transport_.mail_tag())) {
    std::string letter(*bytes, '\0');
    engine::Ticket ticket = 0;
    check_mail(transport_.recv(letter.data(), letter.size(), peer, transport_.mail_tag(), ticket));
    for (bool done = false; !done;) check_mail(transport_.test(ticket, done));
    uint64_t its_box = 0;
    std::memcpy(&its_box, &letter[letter.size() - sizeof its_box], sizeof its_box);
    letter.resize(letter.size() - sizeof its_box);
    arrived_.emplace(std::pair(its_box, peer), std::move(letter));
  }
  const auto [oldest, end] = arrived_.equal_range({box, peer});
  if (oldest == end) return std::nullopt;
  return std::move(arrived_.extract(oldest).mapped());
}

}  // namespace colltool::team
