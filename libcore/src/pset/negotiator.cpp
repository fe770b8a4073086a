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
  if (withdraws_offer) offer_.reset();
  link.send(message);
}

void Negotiator::report_times(Link& link) {
  if (iterations_ == 0) return;
  const double seconds = std::chrono::duration<double>(std::exchange(worked_, {})).count();
  link.send({"times", fmt::format("{}", seconds), std::to_string(std::exchange(iterations_, 0))});
}

void Negotiator::begin_call(Link& link, Asking asking) {
  worked_ += Clock::now() - resumed_;
  ++iterations_;
  if (worked_ > std::chrono::milliseconds(100)) report_times(link);
  submit(link);
  has_asked_ = asking != Asking::no;
  is_put_off_ = false;
  if (has_asked_) link.send({asking == Asking::patiently ? "ask" : "try"});
}

void Negotiator::hear(const Message& message) {
  const std::string& verb = message[0];
  if (verb == "none" || verb == "later") has_asked_ = false;
  if (verb == "later") is_put_off_ = true;
  if (verb == "invalid") is_info_bad_ = true;
  // An offer made before our latest update has been withdrawn.
  if (verb != "offer" || integer_at(message, 1, 0, INT32_MAX) != updates_) return;
  auto [joiners, leavers] = rank_lists_from(message, 3);
  offer_ = {false, integer_at(message, 2, 0, most_processes), std::move(joiners), std::move(leavers)};
}

Decision Negotiator::take_decision(Link& link) {
  has_asked_ = false;
  if (!offer_) return {.is_info_bad = std::exchange(is_info_bad_, false), .is_put_off = is_put_off_};
  report_times(link);
  is_submitted_ = false;
  return *std::exchange(offer_, std::nullopt);
}

}  // namespace colltool::pset
