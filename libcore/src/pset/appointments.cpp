#include "pset/appointments.hpp"

#include "base/text.hpp"

namespace colltool::pset {

void Appointments::hear(const Message& message) {
  const std::string& verb = message[0];
  if (verb == "pass") awaits_answer_ = false;
  if ((verb != "news" && verb != "meet") || integer_at(message, 1, 0, INT32_MAX) != epoch_) return;
  if (verb == "news") {
    open_meeting_ = word_at(message, 2);
    return;
  }
  due_.insert(parse_integer(word_at(message, 2)).value_or(0));
  open_meeting_.reset();
  awaits_answer_ = false;
}

void Appointments::begin_call(Link& link) {
  ++calls_;
  if (!open_meeting_) return;
  link.send({"at", *open_meeting_, std::to_string(calls_)});
  awaits_answer_ = true;
}

}  // namespace colltool::pset
