#include "pset-run/command/control.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/control/sockets.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/json_text.hpp"
#include "base/notice.hpp"
#include "base/table.hpp"
#include "base/text.hpp"

namespace colltool::pset_run {
namespace {

// The words of a `job` line after the first, and the keys in JSON. From `pid` on they are numbers.
const std::vector<std::string> status_keys = {"name",   "state", "backend", "pid",    "ranks",
                                              "target", "min",   "max",     "spares", "changes"};
constexpr size_t first_number = 3;

Message status_line(const scheduler::Job& job) {
  const char* const stages[] = {"future", "waiting", "running", "ending", "ended"};
  const bool has_pool = job.spec.backend == Backend::pool;
  return with_ranks({"job", job.spec.name, stages[static_cast<int>(job.stage)], name_of(job.spec.backend)},
                    {getpid(), job.ranks, job.command ? job.command->ranks : job.target(), job.spec.min_ranks,
                     job.spec.max_ranks, has_pool ? job.spares : 0, job.changes});
}

// The lines before `ok`; none if that pset-run has just ended.
std::optional<std::vector<Message>> converse(const std::string& socket, const Message& command) {
  Descriptor connection = connect_locally(socket);
  if (!connection) return std::nullopt;
  Channel channel(std::move(connection));
  channel.post(command);
  std::vector<Message> lines;
  while (std::optional<Message> line = channel.receive(10000)) {
    if (line->front() == "ok") return lines;
    if (line->front() == "refused") throw Error(printable(line->back()));
    lines.push_back(std::move(*line));
  }
  if (channel.is_open()) notice("warning: one pset-run does not answer; is it suspended?");
  return std::nullopt;
}

struct FoundJob {
  std::string socket;
  Message facts;  // as in status_keys

  const std::string& name() const { return facts[0]; }
  const std::string& pid() const { return facts[first_number]; }
  std::string id() const { return pid() + "/" + name(); }
};

std::vector<FoundJob> find_jobs(const std::string& wanted) {
  std::vector<FoundJob> found;
  std::vector<std::string> others;
  for (const std::string& socket : local_sockets(socket_prefix())) {
    for (const Message& line : converse(socket, {"status"}).value_or(std::vector<Message>{})) {
      if (line.size() <= status_keys.size()) continue;
      const FoundJob job{socket, {line.begin() + 1, line.begin() + 1 + std::ssize(status_keys)}};
      if (wanted.empty() || wanted == job.name() || wanted == job.pid() || wanted == job.id())
        found.push_back(job);
      others.push_back(job.id());
    }
  }
  if (!found.empty() || wanted.empty()) return found;
  throw Error(printable(fmt::format("there is no job '{}' on this host{}", wanted,
                                    others.empty() ? "" : "; there are " + join(others, ", "))));
}

}  // namespace

std::string socket_prefix() {
  const char* scope = std::getenv("_COLLTOOL_PSET_SCOPE");  // Keeps the tests away from the user's own jobs.
  return fmt::format("colltool-pset-{}-{:016x}-", geteuid(), hash_combine(0, scope != nullptr ? scope : ""));
}

std::vector<Message> answer_owner(scheduler::Scheduler& scheduler, const Message& command) {
  std::vector<Message> lines;
  const std::vector<scheduler::Job>& jobs = scheduler.jobs();
  if (command[0] == "status") {
    for (const scheduler::Job& job : jobs) lines.push_back(status_line(job));
  } else if (command[0] == "resize" && command.size() == 3) {
    const auto job =
        std::ranges::find(jobs, command[1], [](const scheduler::Job& each) { return each.spec.name; });
    if (job == jobs.end()) throw Error("there is no such job");
    scheduler.commanded(
        static_cast<int>(job - jobs.begin()),
        command[2] == "auto" ? std::nullopt : std::optional(scheduler::parse_step(command[2])));
    scheduler.decide();
  } else {
    throw Error("the command is unknown");
  }
  lines.push_back({"ok"});
  return lines;
}

void print_status(const std::string& job, bool as_json) {
  Table table(status_keys, "lllrrrrrrr");
  auto list = nlohmann::ordered_json::array();
  for (const FoundJob& found : find_jobs(job)) {
    table.add(found.facts);
    auto& entry = list.emplace_back();
    for (size_t at = 0; at < status_keys.size(); ++at) {
      entry[status_keys[at]] = found.facts[at];
      if (at >= first_number) entry[status_keys[at]] = integer_at(found.facts, at, 0, INT32_MAX);
    }
  }
  const nlohmann::ordered_json all = {{"version", 1}, {"jobs", list}};
  fmt::print("{}", as_json        ? json_text(all) + "\n"
                   : list.empty() ? "No jobs are running on this host.\n"
                                  : table.text());
}

void send_resize(const std::string& job, const std::string& size) {
  if (job.empty()) throw UsageError("the job's name is empty");
  const std::vector<FoundJob> found = find_jobs(job);
  if (found.size() > 1) {
    std::vector<std::string> ids;
    ids.reserve(found.size());
    for (const FoundJob& each : found) ids.push_back(each.id());
    throw Error(printable(fmt::format("'{}' fits several jobs; give one of {}", job, join(ids, ", "))));
  }
  const std::string name = printable(found[0].name());
  try {
    if (!converse(found[0].socket, {"resize", found[0].name(), size}))
      throw Error("its pset-run does not answer");
  } catch (const Error& error) {
    throw Error(fmt::format("cannot resize {}: {}", name, error.what()));
  }
  fmt::print("{} {}\n", name, size == "auto" ? "follows its models again" : "will resize at an adapt call");
}

}  // namespace colltool::pset_run
