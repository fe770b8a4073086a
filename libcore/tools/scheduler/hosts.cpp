#include "scheduler/hosts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <map>

#include "base/control/channel.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "topology/hostlist.hpp"

namespace colltool::scheduler {
namespace {

[[noreturn]] void refuse_variable(const char* name, const std::string& why) {
  throw Error(fmt::format("{}: {}; correct it, or name the hosts in --launcher-args", name, why));
}

std::string_view slurm_value(const char* name) {
  const char* value = std::getenv(name);
  return trim(value != nullptr ? value : "");
}

// From a list such as "4(x2),1". It stops soon after `most` hosts.
std::vector<int> counts_in(const char* variable, size_t most) {
  std::vector<int> counts;
  for (const std::string& item : split(slurm_value(variable), ',')) {
    const size_t mark = item.ends_with(')') ? item.find("(x") : std::string::npos;
    const int64_t count = parse_integer(item.substr(0, mark)).value_or(0);
    const int64_t times = mark == std::string::npos
                              ? 1
                              : parse_integer(item.substr(mark + 2, item.size() - mark - 3)).value_or(0);
    if (count < 1 || count > most_processes || times < 1) {
      refuse_variable(variable,
                      fmt::format("'{}' is not of the form COUNT or COUNT(xHOSTS), with a count from 1 to {}",
                                  printable(item), most_processes));
    }
    counts.resize(std::min(counts.size() + times, most + 1), static_cast<int>(count));
  }
  return counts;
}

std::vector<int> slots_for(size_t hosts) {
  constexpr const char *tasks = "SLURM_TASKS_PER_NODE", *cpus = "SLURM_JOB_CPUS_PER_NODE";
  // Within a job step the tasks are the step's, which may have fewer hosts.
  if (std::vector<int> counts = counts_in(tasks, hosts); counts.size() == hosts) return counts;
  if (std::vector<int> counts = counts_in(cpus, hosts); counts.size() == hosts) {
    const int64_t per_task = parse_integer(slurm_value("SLURM_CPUS_PER_TASK")).value_or(1);
    for (int& count : counts) count /= static_cast<int>(std::clamp<int64_t>(per_task, 1, count));
    return counts;
  }
  for (const char* name : {cpus, tasks}) {
    if (!slurm_value(name).empty())
      refuse_variable(name, fmt::format("it does not fit the allocation's {}", counted(hosts, "host")));
  }
  std::vector<int> one_each(hosts, 1);
  return one_each;
}

}  // namespace

Hosts slurm_hosts() {
  const char* variable = slurm_value("SLURM_JOB_NODELIST").empty() ? "SLURM_NODELIST" : "SLURM_JOB_NODELIST";
  std::vector<std::string> names;
  try {
    names = topology::expand_hostlist(slurm_value(variable));
  } catch (const Error& error) {
    refuse_variable(variable, error.what());
  }
  if (names.empty()) return {};
  const std::vector<int> slots = slots_for(names.size());
  Hosts hosts;
  for (size_t at = 0; at < names.size(); ++at) hosts.push_back({names[at], slots[at]});
  return hosts;
}

int slots_of(const Hosts& hosts) {
  int64_t slots = 0;
  for (const Host& host : hosts) slots += host.slots;
  return static_cast<int>(std::min<int64_t>(slots, INT_MAX));
}

Hosts place_job(const Hosts& all, const std::vector<Tenant>& tenants, int ranks) {
  std::map<std::string, int> busy;
  for (auto [hosts, left] : tenants) {
    for (auto host = hosts->begin(); host != hosts->end() && left > 0; left -= (host++)->slots)
      busy[host->name] += std::min(left, host->slots);
  }
  Hosts order = all;
  // Idle hosts first, and then by what is free.
  std::ranges::stable_sort(order, {}, [&](const Host& host) {
    return busy[host.name] == 0 ? INT_MIN : busy[host.name] - host.slots;
  });
  int64_t slots = 0;
  for (Host& host : order) {
    // A host is named only once, so one that the first ranks overflow offers only what is free now.
    const int free = host.slots - busy[host.name];
    if (free > 0 && slots + free < ranks) host.slots = free;
    slots += host.slots;
  }
  return order;
}

}  // namespace colltool::scheduler
