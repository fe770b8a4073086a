#include "cli/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "cli/launcher.hpp"

namespace colltool::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::optional<rlimit> first_descriptor_limit;

bool ends_within(pid_t child, Clock::duration limit) {
  const Clock::time_point deadline = Clock::now() + limit;
  while (waitpid(child, nullptr, WNOHANG) == 0) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace

pid_t start_child(const ChildSpec& spec) {
  const pid_t parent = getpid();
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child > 0) return child;

  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) _exit(1);
  if (first_descriptor_limit) setrlimit(RLIMIT_NOFILE, &*first_descriptor_limit);
  if (!spec.gets_input) dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  if (spec.output >= 0) {
    dup2(spec.output, STDOUT_FILENO);
    dup2(spec.output, STDERR_FILENO);
  }
  for (const auto& [name, value] : spec.environment) setenv(name.c_str(), value.c_str(), 1);
  try {
    execute(spec.words);
  } catch (const Error& error) {
    fmt::print(stderr, "{}: error: {}\n", program_invocation_short_name, error.what());
  }
  _exit(1);
}

int exit_status_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

std::optional<std::string> output_of(ChildSpec spec, std::chrono::seconds limit) {
  const Descriptor file(memfd_create("output", MFD_CLOEXEC));
  spec.output = file.get();
  const pid_t child = start_child(spec);
  if (!ends_within(child, limit)) {
    kill(child, SIGTERM);
    if (!ends_within(child, std::chrono::seconds(3))) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
    }
    return std::nullopt;
  }
  std::string text(size_t{1} << 18, '\0');
  text.resize(std::max<ssize_t>(0, pread(file.get(), text.data(), text.size(), 0)));
  return text;
}

void raise_descriptor_limit() {
  rlimit limit{};
  if (first_descriptor_limit || getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  first_descriptor_limit = limit;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace colltool::cli
