#include "pset-run/command/server.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>

#include "base/control/sockets.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/host_name.hpp"
#include "base/text.hpp"
#include "pset-run/command/backend.hpp"
#include "pset-run/command/control.hpp"

namespace colltool::pset_run {
namespace {

using Stage = scheduler::Job::Stage;

constexpr std::chrono::seconds patience_with_strangers(30);
constexpr size_t longest_greeting_bytes = 256;
constexpr int most_messages_in_turn = 64;

Descriptor catch_signals() {
  sigset_t caught;
  sigemptyset(&caught);
  for (int number : {SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD, SIGPIPE})
    sigaddset(&caught, number);
  struct sigaction hangup {};
  if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaddset(&caught, SIGHUP);  // nohup
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &caught, nullptr);
  return Descriptor(signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK));
}

}  // namespace

Server::Server(Workload workload)
    : workload_(std::move(workload)),
      scheduler_(registry::process_registry(), workload_.jobs, workload_.slots, *workload_.policy, *this),
      timeline_{workload_.policy->name, workload_.slots} {
  for (const scheduler::JobSpec& job : workload_.jobs) timeline_.jobs.push_back({job.name});
  if (!workload_.svg_file.empty()) check_writable(workload_.svg_file);
  if (!workload_.log_file.empty()) {
    log_file_.reset(std::fopen(workload_.log_file.c_str(), "ae"));
    if (!log_file_)
      throw Error(
          fmt::format("cannot write the log '{}': {}", printable(workload_.log_file), std::strerror(errno)));
  }
  cli::raise_descriptor_limit();
  const std::string name = fmt::format("{}{}-{}", socket_prefix(), getpid(), random_token().substr(0, 16));
  local_listener_ = listen_locally(name);
  contact_ = {{socket_variable, name}, {address_variable, ""}};
  if (const std::optional<std::string>& address = workload_.network_address) {
    network_listener_ = listen_on_network(*address);
    const bool is_any = address->empty() || *address == "0.0.0.0" || *address == "::";
    const std::string node = is_any ? own_host_name() : *address, port = port_of(network_listener_);
    contact_[address_variable] = node + " " + port;
    write_log(-1, fmt::format("listens on {} at port {}", node, port), false);
  }
  if (const scheduler::Hosts& hosts = workload_.hosts; !hosts.empty()) {
    write_log(-1,
              fmt::format("the Slurm allocation has {} on {}", counted(scheduler::slots_of(hosts), "slot"),
                          counted(hosts.size(), "host")),
              false);
  }
  signals_ = catch_signals();
}

void Server::write_log(int job, const std::string& text, bool is_error) {
  if (workload_.is_quiet && !is_error && !log_file_) return;
  const std::string line = fmt::format("pset-run: [{:.3f}] {}\n", seconds(),
                                       printable(job < 0 ? text : workload_.jobs[job].name + ": " + text));
  if (log_file_) {
    std::fputs(line.c_str(), log_file_.get());
    std::fflush(log_file_.get());
  }
  if (is_error || (!log_file_ && !workload_.is_quiet)) std::fputs(line.c_str(), stderr);
}

void Server::moved(int job) {
  if (workload_.svg_file.empty()) return;
  const scheduler::Job& now = scheduler_.jobs()[job];
  timeline_.jobs[job].marks.push_back({seconds(), now.ranks, now.stage == Stage::waiting});
}

void Server::draw() try {
  write_file(workload_.svg_file, scheduler::draw_as_svg(timeline_));
} catch (const Error& error) {
  write_log(-1, fmt::format("error: {}", error.what()), true);
  status_ = status_ != 0 ? status_ : 1;
}

const scheduler::Hosts& Server::place(int job) {
  std::erase_if(placements_, [&](const auto& entry) { return !runs_.contains(entry.first); });
  std::vector<scheduler::Tenant> tenants;
  tenants.reserve(placements_.size());
  for (const auto& [other, hosts] : placements_)
    tenants.push_back({&hosts, scheduler_.jobs()[other].target()});
  return placements_[job] = scheduler::place_job(workload_.hosts, tenants, workload_.jobs[job].ranks);
}

void Server::start(int job) {
  const scheduler::JobSpec& spec = workload_.jobs[job];
  const std::string token = random_token();
  cli::ChildSpec launcher{.environment = contact_, .gets_input = workload_.jobs.size() == 1};
  launcher.environment.merge(workload_.environments[job]);
  launcher.environment[token_variable] = token;
  log(job, workload_.introductions[job]);
  try {
    launcher.words =
        launcher_words(workload_.launch, spec.processes_at_launch(), spec.command[0], launcher.environment);
    for (std::string& word : host_arguments(launcher.words[0], place(job)))
      launcher.words.push_back(std::move(word));
    for (std::string& word : preloaded(spec.command)) launcher.words.push_back(std::move(word));
    runs_.try_emplace(
        job, scheduler_, job, cli::start_child(launcher), token,
        [this, job](const std::string& text, bool is_error) { write_log(job, text, is_error); });
  } catch (const Error& error) {
    write_log(job, fmt::format("error: {}", error.what()), true);
    status_ = status_ != 0 ? status_ : 1;
    scheduler_.ended(job);
  }
}

void Server::give_up(const std::string& why, int status, bool is_error) {
  for (int job = 0; job < std::ssize(workload_.jobs); ++job) {
    if (scheduler_.jobs()[job].stage > Stage::waiting) continue;
    write_log(job, fmt::format("{}never starts: {}", is_error ? "error: " : "", why), is_error);
    scheduler_.ended(job);
    status_ = status_ != 0 ? status_ : status;
  }
}

int Server::run() {
  while (true) {
    const int timeout_ms = keep_time();
    sweep();
    scheduler_.decide();
    const auto is_at = [&](Stage stage) {
      return std::ranges::any_of(scheduler_.jobs(),
                                 [&](const scheduler::Job& job) { return job.stage == stage; });
    };
    if (runs_.empty() && !is_at(Stage::future)) break;
    wait_for_events(timeout_ms);
  }
  give_up(fmt::format("the policy {} leaves it waiting, though all slots are free", workload_.policy->name),
          1, true);
  if (!workload_.svg_file.empty()) draw();
  if (workload_.jobs.size() > 1)
    write_log(-1, fmt::format("all jobs have ended after {:.3f} s", seconds()), false);
  return status_;
}

int Server::keep_time() {
  const Clock::time_point now = Clock::now();
  Clock::time_point next = now + std::chrono::hours(1);
  for (int job = 0; job < std::ssize(workload_.jobs); ++job) {
    if (scheduler_.jobs()[job].stage != Stage::future) continue;
    const auto arrival =
        started_ + std::chrono::microseconds(std::llround(workload_.jobs[job].arrival_seconds * 1e6));
    arrival <= now ? scheduler_.arrived(job) : void(next = std::min(next, arrival));
  }
  for (Peer& peer : peers_) {
    if (peer.job != nullptr) continue;
    peer.is_dropped = peer.is_dropped || now >= peer.admitted + patience_with_strangers;
    next = std::min(next, peer.admitted + patience_with_strangers);
  }
  for (auto& [job, run] : runs_) next = std::min(next, run.keep_time());
  if (accepts_from_ > now) next = std::min(next, accepts_from_);
  return static_cast<int>(
      std::max<int64_t>(0, std::chrono::ceil<std::chrono::milliseconds>(next - now).count()));
}

void Server::wait_for_events(int timeout_ms) {
  const short accepts = Clock::now() >= accepts_from_ ? POLLIN : 0;
  std::vector<pollfd> watched = {{signals_.get(), POLLIN, 0},
                                 {local_listener_.get(), accepts, 0},
                                 {network_listener_.get(), accepts, 0}};
  for (const Peer& peer : peers_) {
    watched.push_back({peer.channel.descriptor(),
                       static_cast<short>(POLLIN | (peer.channel.has_unsent() ? POLLOUT : 0)), 0});
    if (peer.has_more) timeout_ms = 0;
  }
  poll(watched.data(), watched.size(), timeout_ms);
  if (watched[0].revents != 0) read_signals();
  auto entry = watched.begin() + 3;
  for (Peer& peer : peers_) {
    if ((entry++)->revents != 0 || peer.has_more) read_from(peer);
  }
  if (watched[1].revents != 0) accept_from(local_listener_, true);
  if (watched[2].revents != 0) accept_from(network_listener_, false);
  sweep();
}

void Server::accept_from(const Descriptor& listener, bool is_local) {
  Descriptor socket = accept_connection(listener);
  // Out of descriptors, the listener would stay ready for ever.
  if (!socket && errno != EAGAIN) accepts_from_ = Clock::now() + std::chrono::milliseconds(100);
  const std::optional<pid_t> pid = is_local ? own_peer(socket) : std::nullopt;
  if (!socket || (is_local && !pid)) return;
  Peer& peer = peers_.emplace_back(Peer{Channel(std::move(socket)), pid, Clock::now()});
  if (!is_local) peer.channel.limit_messages_to(longest_greeting_bytes);
}

void Server::read_from(Peer& peer) {
  peer.channel.flush();
  // In turns, so that no peer can keep the others waiting.
  for (int count = 0; count < most_messages_in_turn && !peer.is_dropped; ++count) {
    std::optional<Message> message;
    try {
      message = peer.channel.receive(0);
      peer.has_more = message.has_value();
      if (!message) return;
      peer.job != nullptr ? peer.job->handle(peer, *message) : greet(peer, *message);
    } catch (const Error& error) {
      if (peer.job != nullptr)
        write_log(-1, fmt::format("warning: a bad message is ignored: {}", error.what()), true);
      if (peer.job == nullptr) peer.channel.post({"refused", error.what()});
      peer.is_dropped = peer.job == nullptr || !message;
    }
  }
}

void Server::greet(Peer& peer, const Message& message) {
  if (message[0] != "hello") {
    if (!peer.pid) throw Error("commands are taken only on the local socket");
    for (const Message& line : answer_owner(scheduler_, message)) peer.channel.post(line);
    return;
  }
  for (auto& [job, run] : runs_) {
    if (!run.has_token(word_at(message, 1))) continue;
    run.admit(peer, integer_at(message, 2, -1, most_processes));
    return peer.channel.limit_messages_to(longest_message_bytes);
  }
  throw Error("it belongs to no job here");
}

void Server::read_signals() {
  for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) > 0;) {
    const int number = static_cast<int>(signal.ssi_signo);
    if (number == SIGPIPE) continue;
    for (auto& [job, run] : runs_) {
      number == SIGCHLD ? run.reap()
                        : run.pass_signal(number, signal.ssi_code == SI_KERNEL && number != SIGHUP);
    }
    if (number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2)
      give_up("pset-run got a signal", 128 + number, false);
  }
}

void Server::sweep() {
  peers_.remove_if([](Peer& peer) {
    if (peer.channel.is_open() && !peer.is_dropped) return false;
    if (peer.job != nullptr) peer.job->lose(peer);
    return true;
  });
  for (auto entry = runs_.begin(); entry != runs_.end();) {
    const std::optional<int> status = entry->second.exit_status();
    if (status && workload_.jobs.size() > 1)
      write_log(entry->first, fmt::format("ends with status {}", *status), status != 0);
    if (status) scheduler_.ended(entry->first);
    if (status_ == 0) status_ = status.value_or(0);
    entry = status ? runs_.erase(entry) : std::next(entry);
  }
}

}  // namespace colltool::pset_run
