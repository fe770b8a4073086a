#include "pset/link.hpp"

#include <dlfcn.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "base/control/sockets.hpp"
#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "mpi/attributes.hpp"
#include "pset/trace.hpp"

namespace colltool::pset {
namespace {

Link* process_link = nullptr;

Descriptor reach_scheduler() {
  const char* name = std::getenv(socket_variable);
  if (Descriptor local = connect_locally(name != nullptr ? name : "")) return local;
  const char* address = std::getenv(address_variable);
  const Message place = split(address != nullptr ? address : "", ' ');
  if (place.size() == 2) return connect_over_network(place[0], place[1]);
  throw Error("cannot reach pset-run; if this rank is on another host or in a container, give it --listen");
}

}  // namespace

Link* Link::open(int index) {
  const char* token = std::getenv(token_variable);
  if (token == nullptr) return nullptr;
  if (process_link != nullptr) return process_link;
  Link& link = *(process_link = new Link(reach_scheduler()));
  link.send({"hello", token, std::to_string(index)});
  const Message welcome = link.wait();
  if (welcome[0] != "welcome") throw Error("pset-run refuses this process: " + printable(welcome.back()));
  link.backend = word_at(welcome, 1) == "pool" ? Backend::pool : Backend::spawn;
  link.first_ranks = integer_at(welcome, 2, 1, most_processes);
  link.scripted_calls = integer_at(welcome, 3, 0, INT32_MAX);
  link.job = word_at(welcome, 4);
  link.invocation = {word_at(welcome, 5), word_at(welcome, 6)};
  link.invocation.command.assign(welcome.begin() + 7, welcome.end());

  // MPI_Finalize first deletes the attributes of MPI_COMM_SELF, whoever calls it.
  const auto hook = [](MPI_Comm, int, void*, void*) {
    try {
      process_link->before_mpi_ends();
    } catch (const std::exception& error) {
      notice(error.what());
    }
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  mpi::check(mpi::host.Comm_create_keyval(mpi::never_copy, hook, &key, nullptr), "MPI_Comm_create_keyval");
  mpi::check(mpi::host.Comm_set_attr(MPI_COMM_SELF, key, nullptr), "MPI_Comm_set_attr");
  mpi::host.Comm_free_keyval(&key);
  return &link;
}

void Link::send(const Message& message) {
  if (is_traced(Verbosity::steps) && message[0] != "hello")
    trace(Verbosity::steps, "sends " + join(message, " "));
  channel_.send(message);
}

std::optional<Message> Link::receive(int timeout_ms) {
  std::optional<Message> message = channel_.receive(timeout_ms);
  if (!channel_.is_open()) {
    // The launcher ends the other ranks when one goes without MPI_Finalize.
    notice("pset-run has gone, so this job ends");
    std::fflush(nullptr);
    _exit(1);
  }
  if (message && is_traced(Verbosity::steps)) trace(Verbosity::steps, "gets " + join(*message, " "));
  return message;
}

Message Link::wait() { return *receive(-1); }

std::optional<Message> Link::poll() { return receive(0); }

Message Link::sleep() {
  std::vector<int> ignored;
  for (int number : {SIGUSR1, SIGUSR2}) {
    struct sigaction present {};
    if (sigaction(number, nullptr, &present) == 0 && present.sa_handler == SIG_DFL)
      std::signal(ignored.emplace_back(number), SIG_IGN);
  }
  Message message = wait();
  while (message[0] != "join" && message[0] != "cancel" && message[0] != "dismiss") message = wait();
  for (int number : ignored) std::signal(number, SIG_DFL);
  return message;
}

void Link::close_job() {
  if (is_leader) send({"close"});
  is_leader = false;
}

bool Link::await_leavers() {
  std::fflush(nullptr);
  send({"finished"});
  Message answer = wait();
  while (answer[0] != "finalize" && answer[0] != "postpone") answer = wait();
  return answer[0] == "finalize";
}

void Link::before_mpi_ends() {
  close_job();
  std::fflush(nullptr);
  send({"finalizing"});
  // Ranks of a pool enter together: an early one would poll meanwhile, and over TCP can hang the rest.
  while (backend == Backend::pool && wait()[0] != "release") continue;
  if (calls_finalize_) return;
  // The program may work on for long after its own MPI_Finalize, and that is no stuck teardown.
  std::thread([this] {
    for (int has_ended = 0; has_ended == 0; mpi::host.Finalized(&has_ended))
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    channel_.send({"ended"});
  }).detach();
}

void Link::finalize_mpi() {
  if (process_link != nullptr) process_link->calls_finalize_ = true;
  // By its public name, so that the preload and profilers see the end as they would from the program.
  const auto finalize = reinterpret_cast<decltype(mpi::host.Finalize)>(dlsym(RTLD_DEFAULT, "MPI_Finalize"));
  mpi::check(finalize != nullptr ? finalize() : mpi::host.Finalize(), "MPI_Finalize");
  if (process_link != nullptr) process_link->send({"ended"});
}

}  // namespace colltool::pset
