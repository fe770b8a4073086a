// The hosts of a Slurm allocation, and those that a job gets.
#pragma once

#include <string>
#include <vector>

namespace colltool::scheduler {

struct Host {
  std::string name;
  int slots = 0;

  bool operator==(const Host&) const = default;
};

// A launcher fills them in this order.
using Hosts = std::vector<Host>;

// From the environment; none outside an allocation. Throws Error, naming the variable.
Hosts slurm_hosts();
int slots_of(const Hosts& hosts);

// A running job is taken to work in the first slots of its hosts.
struct Tenant {
  const Hosts* hosts;
  int ranks;
};

// Orders the hosts so that a job of `ranks` processes starts in free slots. None is left out, since the
// user's launcher arguments may spread the job more thinly.
Hosts place_job(const Hosts& all, const std::vector<Tenant>& tenants, int ranks);

}  // namespace colltool::scheduler
