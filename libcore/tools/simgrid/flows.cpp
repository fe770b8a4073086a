// Flows on SimGrid, driven by timers and signals. An actor for each rank would cost 23 KB of stack.
#include <cmath>
#include <simgrid/kernel/Timer.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <stdexcept>
#include <unordered_map>

#include "simgrid/platform.hpp"

namespace colltool::predict {
namespace {

using simgrid::kernel::timer::Timer;
using simgrid::s4u::Engine;

class SimGridNetwork : public Network {
 public:
  explicit SimGridNetwork(const Fabric& fabric) {
    [[maybe_unused]] static const bool is_started = start_engine();
    const std::vector<simgrid::s4u::Host*> ports = build_platform(fabric);
    for (const int port : fabric.port_of_card) cards_.push_back(ports[port]);
  }

  Link route(int from, int to) override {
    const auto [known, is_new] = routes_.try_emplace(uint64_t(from) << 32 | to, Link{0, INFINITY});
    Link& route = known->second;
    if (!is_new) return route;
    std::vector<simgrid::s4u::Link*> links;
    cards_[from]->route_to(cards_[to], links, &route.latency);
    for (const simgrid::s4u::Link* link : links)
      route.bandwidth = std::min(route.bandwidth, link->get_bandwidth());
    if (route.bandwidth > 0 && (!links.empty() || route.latency > 0)) return route;
    throw std::runtime_error("there is no route with any bandwidth from " + cards_[from]->get_name() +
                             " to " + cards_[to]->get_name());
  }

  void start(uint32_t flow, int from, int to, uint64_t bytes) override {
    const simgrid::s4u::CommPtr comm = simgrid::s4u::Comm::sendto_async(cards_[from], cards_[to], bytes);
    flows_.try_emplace(comm.get(), flow, comm);
  }

  void run(Driver& driver) override {
    running = this;
    driver_ = &driver;
    origin_ = Engine::get_clock();
    resume();
    Engine::get_instance()->run();
    ended_.clear();
  }

 private:
  static inline SimGridNetwork* running = nullptr;

  static bool start_engine() {
    // Plain sharing, without the corrections for TCP.
    static std::string words[] = {"colltool",
                                  "--log=root.thres:error",
                                  "--log=no_loc",
                                  "--cfg=network/model:CM02",
                                  "--cfg=network/crosstraffic:0",
                                  "--cfg=network/TCP-gamma:0",
                                  "--cfg=network/latency-factor:0"};
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    int count = static_cast<int>(arguments.size());
    arguments.push_back(nullptr);
    new Engine(&count, arguments.data());  // Taking a large platform apart would take longer than the run.
    simgrid::s4u::Activity::on_completion_cb([](const simgrid::s4u::Activity& comm) { running->end(comm); });
    return true;
  }

  void end(const simgrid::s4u::Activity& comm) {
    const auto flow = flows_.find(&comm);
    if (flow == flows_.end()) return;
    driver_->flow_ended(flow->second.first, Engine::get_clock() - origin_);
    ended_.push_back(std::move(flow->second.second));  // SimGrid is not done with it.
    flows_.erase(flow);
    wake_at(Engine::get_clock());
  }

  void wake_at(double date) {
    if (timer_ != nullptr && timer_->get_date() == date) return;
    if (timer_ != nullptr) timer_->remove();
    timer_ = Timer::set(date, [this] {
      timer_ = nullptr;
      ended_.clear();
      resume();
    });
  }

  void resume() {
    const Driver::Pause pause = driver_->resume(Engine::get_clock() - origin_);
    if (std::abs(pause.tolerance - tolerance_) > tolerance_ / 4)
      Engine::set_config("surf/precision", tolerance_ = pause.tolerance);
    if (std::isfinite(pause.until)) wake_at(std::max(origin_ + pause.until, Engine::get_clock()));
  }

  static inline double tolerance_ = 0;
  std::vector<simgrid::s4u::Host*> cards_;
  std::unordered_map<uint64_t, Link> routes_;
  std::unordered_map<const simgrid::s4u::Activity*, std::pair<uint32_t, simgrid::s4u::CommPtr>> flows_;
  std::vector<simgrid::s4u::CommPtr> ended_;
  Driver* driver_ = nullptr;
  Timer* timer_ = nullptr;
  double origin_ = 0;
};

}  // namespace
}  // namespace colltool::predict

colltool::predict::Network* colltool_open_network(const colltool::predict::Fabric& fabric) {
  return new colltool::predict::SimGridNetwork(fabric);
}
