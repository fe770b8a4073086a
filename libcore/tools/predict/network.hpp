// What the simulation needs from SimGrid. That stands behind a module of its own, which only `predict` loads.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace colltool::predict {

// Links carry `bandwidth` each way, in bytes a second. Times are in seconds.
struct Link {
  double latency, bandwidth;
};

// Switches that each have one link upwards. Switch 0 is the root, and parents come before their children.
struct SwitchTree {
  struct Switch {
    int parent;
    Link uplink;
  };
  std::vector<Switch> switches;
  std::vector<int> switch_of_port;
};

// Two levels, with routes fixed by destination.
struct FatTree {
  int leaves, ports_per_leaf, uplinks_per_leaf;
};

struct Torus {
  std::vector<unsigned long> sides;
};

// Its hosts are the ports, in the order of the file unless they are named.
struct PlatformFile {
  std::string path, text;
  std::vector<std::string> hosts;
};

struct Fabric {
  std::variant<SwitchTree, FatTree, Torus, PlatformFile> shape;
  Link link;                      // of a port; in a fat tree or a torus, every link
  std::vector<int> port_of_card;  // for the job's network cards
};

// Shares the links among flows. A flow takes time for its bytes alone: latency is the caller's to add.
class Network {
 public:
  // Its functions must not throw. Times count from the start of run().
  class Driver {
   public:
    struct Pause {
      double until;      // infinite: until a flow ends, or for good if there is none
      double tolerance;  // flows that end within this time of one another may end together
    };
    virtual void flow_ended(uint32_t flow, double now) = 0;
    // Called at the start, after each pause, and after flows have ended. Only it may start flows.
    virtual Pause resume(double now) = 0;

   protected:
    ~Driver() = default;
  };

  virtual ~Network() = default;
  // The sum of the latencies between two cards, and the least bandwidth. Throws std::exception if they
  // have no route.
  virtual Link route(int from, int to) = 0;
  virtual void start(uint32_t flow, int from, int to, uint64_t bytes) = 0;
  virtual void run(Driver& driver) = 0;
};

// A process may open many networks before it runs any; one from a platform file must be its only one.
// SimGrid ends the process on some bad input. Throws Error.
std::unique_ptr<Network> open_network(const Fabric& fabric);

// Throws Error if colltool was built without SimGrid, or that cannot be loaded.
void load_simgrid();

}  // namespace colltool::predict

// The module's one entry. Throws std::exception.
extern "C" [[gnu::visibility("default")]] colltool::predict::Network* colltool_open_network(
    const colltool::predict::Fabric& fabric);
