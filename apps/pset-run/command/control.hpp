// Both ends of `pset-run status` and `pset-run resize`.
#pragma once

#include <string>
#include <vector>

#include "base/control/channel.hpp"
#include "scheduler/scheduler.hpp"

namespace colltool::pset_run {

// How the names of this user's control sockets start.
std::string socket_prefix();

// Throws Error with the reason for a refusal.
std::vector<Message> answer_owner(scheduler::Scheduler& scheduler, const Message& command);

// `job` is NAME, PID or PID/NAME; for status, "" stands for all. They throw Error.
void print_status(const std::string& job, bool as_json);
void send_resize(const std::string& job, const std::string& size);

}  // namespace colltool::pset_run
