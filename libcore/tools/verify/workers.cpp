#include "verify/workers.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <memory>
#include <thread>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::verify {
namespace {

constexpr size_t most_workers = 4;  // The largest cases take about 1 GiB each.
// A planner that writes steps for ever would use up the machine's memory before its time.
constexpr uint64_t most_bytes_for_a_call = uint64_t{2} << 30;
constexpr size_t no_task = SIZE_MAX;

Activity unwatched;

// Zeroed memory that child processes share. Pages that stay untouched cost nothing.
template <typename Item>
std::shared_ptr<Item[]> shared_array(size_t count) {
  const size_t bytes = std::max<size_t>(count, 1) * sizeof(Item);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<Item*>(memory), [bytes](Item* items) { munmap(items, bytes); }};
}

uint64_t resident_bytes(pid_t process) {
  uint64_t size = 0, resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace

Activity* Activity::own_ = &unwatched;

class Foreman {
 public:
  explicit Foreman(const Tasks& tasks)
      : tasks_(tasks),
        workers_(std::clamp<size_t>(std::thread::hardware_concurrency(), 1, most_workers)),
        desks_(shared_array<Desk>(workers_.size())),
        results_(shared_array<StoredResult>(tasks.count)),
        next_(shared_array<std::atomic<size_t>>(1)) {}

  std::vector<TaskResult> run() {
    constexpr int tick_ms = 50;
    for (auto last = std::chrono::steady_clock::now();;) {
      std::vector<pollfd> outputs;
      for (size_t index = 0; index < workers_.size(); ++index) {
        if (workers_[index].pid == 0 && next_[0] < tasks_.count) start(workers_[index], desks_[index]);
        if (workers_[index].pid != 0) outputs.push_back({workers_[index].output.get(), POLLIN});
      }
      if (outputs.empty()) break;
      tasks_.progress(std::min<size_t>(next_[0], tasks_.count - 1));
      poll(outputs.data(), outputs.size(), tick_ms);
      // A job that was suspended has used none of its time.
      const auto now = std::chrono::steady_clock::now();
      const double passed =
          std::min(std::chrono::duration<double>(now - std::exchange(last, now)).count(), 0.25);
      for (size_t index = 0; index < workers_.size(); ++index) {
        if (workers_[index].pid != 0) look_after(workers_[index], desks_[index], passed);
      }
    }
    std::vector<TaskResult> results;
    results.reserve(tasks_.count);
    for (size_t task = 0; task < tasks_.count; ++task) results.push_back(results_[task].get());
    return results;
  }

 private:
  struct StoredResult {
    uint64_t cases, case_index;
    char code[32], text[4000];  // no code: no failure

    void set(const TaskResult& result) {
      cases = result.cases;
      std::snprintf(text, sizeof text, "%s", result.answer.c_str());
      if (!result.failure) return;
      case_index = result.failure->case_index;
      std::snprintf(code, sizeof code, "%s", result.failure->code.c_str());
      std::snprintf(text, sizeof text, "%s", result.failure->text.c_str());
    }
    TaskResult get() const {
      if (*code == '\0') return {cases, {}, text};
      return {cases, TaskResult::Failure{case_index, code, text}};
    }
  };

  struct Desk {
    Activity activity;
    size_t task = no_task;
  };

  struct Worker {
    pid_t pid = 0;
    Descriptor output{};
    std::string last_output{};
    uint64_t call = 0;  // as last seen, with the seconds since then and the memory after the first tick
    double seconds = 0;
    uint64_t first_bytes = 0;
    std::string excess{};  // why it was ended
  };

  void start(Worker& worker, Desk& desk) {
    std::construct_at(&desk);
    int ends[2];
    const pid_t parent = getpid();
    std::fflush(nullptr);
    std::signal(SIGCHLD, SIG_DFL);  // If the caller ignores it, a child leaves no status.
    const pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
      throw Error(fmt::format("cannot start a process for {}: {}", tasks_.tool, std::strerror(errno)));
    if (pid > 0) {
      close(ends[1]);
      fcntl(ends[0], F_SETFL, O_NONBLOCK);
      worker = {pid, Descriptor(ends[0])};
      return;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    // What a plugin prints must not end up in the report.
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    work(desk);
    _exit(0);
  }

  // An exception ends the worker, and the C++ runtime then prints its text.
  void work(Desk& desk) noexcept {
    Activity::own_ = &desk.activity;
    size_t task = next_[0];
    size_t end = std::min(end_of_group(task), tasks_.count);
    while (end < tasks_.count && tasks_.may_share_process(task, end)) end += tasks_.group_size;
    while (task < end) {
      if (!next_[0].compare_exchange_weak(task, task + 1)) continue;
      desk.task = task;
      desk.activity.begin_case(0, 0);
      results_[task].set(tasks_.run(task));
      desk.activity.leave_plugin();
      desk.task = no_task;
      task = next_[0];
    }
  }

  size_t end_of_group(size_t task) const { return (task / tasks_.group_size + 1) * tasks_.group_size; }

  static void pass_output_on(Worker& worker) {
    constexpr size_t kept_bytes = 400;
    std::array<char, 1 << 16> buffer;  // as much as a pipe holds
    const ssize_t bytes = read(worker.output.get(), buffer.data(), buffer.size());
    if (bytes <= 0) return;
    std::fwrite(buffer.data(), 1, bytes, stderr);
    std::string& kept = worker.last_output.append(buffer.data(), bytes);
    kept.erase(0, kept.size() - std::min(kept.size(), kept_bytes));
  }

  void watch_limits(Worker& worker, const Activity& activity, double passed) const {
    const uint64_t call = activity.call_.load(std::memory_order_relaxed);
    if (std::exchange(worker.call, call) != call || call == 0) {
      worker.seconds = 0;
      return;
    }
    const uint64_t bytes = resident_bytes(worker.pid);
    if (worker.seconds == 0) worker.first_bytes = bytes;
    worker.seconds += passed;
    if (worker.seconds > tasks_.seconds_for_a_call) {
      worker.excess = fmt::format("within {} s (see --timeout)", tasks_.seconds_for_a_call);
    } else if (bytes > worker.first_bytes + most_bytes_for_a_call) {
      worker.excess = fmt::format("before it had used {} of memory", format_size(most_bytes_for_a_call));
    }
    if (!worker.excess.empty()) kill(worker.pid, SIGKILL);
  }

  TaskResult::Failure cause_of_death(const Worker& worker, const Activity& activity, int status) const {
    std::string what =
        !worker.excess.empty() ? "did not return " + worker.excess
        : WIFSIGNALED(status)
            ? fmt::format("died of signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
            : fmt::format("ended the process with status {}", WEXITSTATUS(status));
    if (const std::string_view output = trim(worker.last_output); !output.empty())
      what += fmt::format("; last output: {}", trim(output.substr(output.rfind('\n') + 1)));
    const std::string who = activity.call_ == 0  ? fmt::format("after the algorithm had run, {}", tasks_.tool)
                            : activity.rank_ < 0 ? "the algorithm"
                                                 : fmt::format("on rank {} the algorithm", activity.rank_);
    return {activity.case_index_, worker.excess.empty() ? "crash" : "no-return", who + " " + what};
  }

  void look_after(Worker& worker, const Desk& desk, double passed) {
    int status = 0;
    const bool has_ended = waitpid(worker.pid, &status, worker.excess.empty() ? WNOHANG : 0) != 0;
    pass_output_on(worker);
    if (!has_ended) return watch_limits(worker, desk.activity, passed);
    if (desk.task != no_task) {
      results_[desk.task].set({desk.activity.cases_done_ + 1, cause_of_death(worker, desk.activity, status)});
      const size_t end = end_of_group(desk.task);
      for (size_t next = next_[0]; next < end && !next_[0].compare_exchange_weak(next, end);) {
      }
    } else if (status != 0 && worker.excess.empty()) {
      throw Error(
          fmt::format("a process of {} was ended between two cases, with status {}", tasks_.tool, status));
    }
    worker = {};
  }

  const Tasks& tasks_;
  std::vector<Worker> workers_;
  std::shared_ptr<Desk[]> desks_;
  std::shared_ptr<StoredResult[]> results_;
  std::shared_ptr<std::atomic<size_t>[]> next_;  // the first task that nobody has taken
};

std::vector<TaskResult> run_in_workers(const Tasks& tasks) { return Foreman(tasks).run(); }

}  // namespace colltool::verify
