#include "pset/negotiator.hpp"

#include <fmt/format.h>

#include <utility>

namespace colltool::pset {

void Negotiator::set_info(Message info) {
  is_submitted_ = is_submitted_ && info == info_;
  info_ = std::move(info);
}

void Negotiator::submit(Link& link, bool withdraws_offer) {
  if (std::exchange(is_submitted_, true)) return;
  Message message = {withdraws_offer ? "update" : "request"};
  message.insert(message.end(), info_.begin(), info_.end());
  updates_ += withdraws_offer ? 1 : 0;
  link.send(message);
}

void Negotiator::report_times(Link& link) {
  if (iterations_ == 0) return;
  const double seconds = std::chrono::duration<double>(std::exchange(worked_, {})).count();
  link.send({"times", fmt::format("{}", seconds), std::to_string(std::exchange(iterations_, 0))});
}

Decision Negotiator::decide(Link& link, bool waits) {
  worked_ += Clock::now() - resumed_;
  ++iterations_;
  if (worked_ > std::chrono::milliseconds(100)) report_times(link);
  submit(link);
  if (waits) link.send({"ask"});
  while (const std::optional<Message> message = waits ? link.wait() : link.poll()) {
    const std::string& verb = message->front();
    if (verb == "none") break;
    if (verb == "invalid") is_info_bad_ = true;
    // An offer made before our latest update has been withdrawn.
    if (verb != "offer" || integer_at(*message, 1, 0, INT32_MAX) != updates_) continue;
    report_times(link);
    is_submitted_ = false;
    return {false, integer_at(*message, 2, 0, most_processes), integer_at(*message, 3, 0, most_processes),
            ranks_from(*message, 4)};
  }
  return {.is_info_bad = std::exchange(is_info_bad_, false)};
}

}  // namespace colltool::pset
