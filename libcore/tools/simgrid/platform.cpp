#include "simgrid/platform.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <stdexcept>

namespace colltool::predict {
namespace {

namespace s4u = simgrid::s4u;
using Hosts = std::vector<s4u::Host*>;

// SimGrid has one name space for all platforms of a process.
std::string fresh_name() {
  static uint64_t count = 0;
  return std::to_string(++count);
}

s4u::NetZone* common_zone() {
  static s4u::NetZone* const zone = s4u::create_empty_zone(fresh_name());
  return zone;
}

s4u::Host* add_host(s4u::NetZone* zone) { return zone->create_host(fresh_name(), 1.0)->seal(); }

s4u::LinkInRoute add_link(s4u::NetZone* zone, const Link& link) {
  return {zone->create_split_duplex_link(fresh_name(), link.bandwidth)->set_latency(link.latency)->seal(),
          s4u::LinkInRoute::Direction::UP};
}

// SimGrid finds no route between a zone and a router beside it, so there the router gets a zone too.
simgrid::kernel::routing::NetPoint* add_router(s4u::NetZone* zone, bool has_children) {
  if (!has_children) return zone->create_router(fresh_name());
  s4u::NetZone* own = s4u::create_star_zone(fresh_name())->set_parent(zone);
  simgrid::kernel::routing::NetPoint* router = own->create_router(fresh_name());
  zone->add_route(own->seal()->get_netpoint(), nullptr, router, nullptr, {});
  return router;
}

// A star zone's route is the source's links upwards and the target's downwards.
Hosts build(const SwitchTree& tree, const Fabric& fabric) {
  std::vector<s4u::NetZone*> zones;
  std::vector<simgrid::kernel::routing::NetPoint*> routers;
  std::vector<bool> has_children(tree.switches.size());
  for (size_t at = 1; at < tree.switches.size(); ++at) has_children[tree.switches[at].parent] = true;
  for (const SwitchTree::Switch& each : tree.switches) {
    s4u::NetZone* parent = zones.empty() ? common_zone() : zones[each.parent];
    zones.push_back(s4u::create_star_zone(fresh_name())->set_parent(parent));
    routers.push_back(add_router(zones.back(), has_children[zones.size() - 1]));
  }
  Hosts hosts;
  for (const int at : tree.switch_of_port) {
    hosts.push_back(add_host(zones[at]));
    zones[at]->add_route(hosts.back()->get_netpoint(), nullptr, nullptr, nullptr,
                         {add_link(zones[at], fabric.link)});
  }
  for (size_t at = zones.size(); at-- > 1;) {
    zones[at]->seal();
    s4u::NetZone* parent = zones[tree.switches[at].parent];
    parent->add_route(zones[at]->get_netpoint(), nullptr, routers[at], nullptr,
                      {add_link(parent, tree.switches[at].uplink)});
  }
  zones[0]->seal();
  return hosts;
}

s4u::ClusterCallbacks adding_to(Hosts& hosts) {
  return s4u::ClusterCallbacks([&hosts](s4u::NetZone* zone, const auto&, unsigned long) {
    hosts.push_back(add_host(zone));
    return std::pair<simgrid::kernel::routing::NetPoint*, simgrid::kernel::routing::NetPoint*>(
        hosts.back()->get_netpoint(), nullptr);
  });
}

Hosts build(const FatTree& tree, const Fabric& fabric) {
  Hosts hosts;
  const s4u::FatTreeParams levels(
      2, {static_cast<unsigned>(tree.ports_per_leaf), static_cast<unsigned>(tree.leaves)},
      {1, static_cast<unsigned>(tree.uplinks_per_leaf)}, {1, 1});
  s4u::create_fatTree_zone(fresh_name(), common_zone(), levels, adding_to(hosts), fabric.link.bandwidth,
                           fabric.link.latency, s4u::Link::SharingPolicy::SPLITDUPLEX)
      ->seal();
  return hosts;
}

Hosts build(const Torus& torus, const Fabric& fabric) {
  Hosts hosts;
  s4u::create_torus_zone(fresh_name(), common_zone(), torus.sides, adding_to(hosts), fabric.link.bandwidth,
                         fabric.link.latency, s4u::Link::SharingPolicy::SPLITDUPLEX)
      ->seal();
  return hosts;
}

// SimGrid reads only files, and only plain ones.
void load(const PlatformFile& file) {
  const int copy = memfd_create("platform", MFD_CLOEXEC);
  if (write(copy, file.text.data(), file.text.size()) != std::ssize(file.text))
    throw std::runtime_error(file.path + ": there is no memory for a copy");
  const std::string name = "/proc/self/fd/" + std::to_string(copy);
  try {
    s4u::Engine::get_instance()->load_platform(name);
  } catch (const std::exception& error) {
    std::string text = error.what();
    text.resize(std::min(text.size(), text.find('\n')));
    const size_t at = text.find(name);
    throw std::runtime_error(file.path +
                             (at == std::string::npos ? ": " + text : text.substr(at + name.size())));
  }
}

Hosts build(const PlatformFile& file, const Fabric& fabric) {
  static Hosts in_order;
  s4u::Host::on_creation_cb([](s4u::Host& host) { in_order.push_back(&host); });
  load(file);
  Hosts named;
  for (const std::string& name : file.hosts) {
    named.push_back(s4u::Engine::get_instance()->host_by_name_or_null(name));
    if (named.back() == nullptr) throw std::runtime_error(file.path + " has no host " + name);
  }
  if (!named.empty()) return named;
  if (in_order.size() < fabric.port_of_card.size())
    throw std::runtime_error(file.path + " has only " + std::to_string(in_order.size()) +
                             " hosts; lower --nodes");
  return in_order;
}

}  // namespace

Hosts build_platform(const Fabric& fabric) {
  return std::visit([&](const auto& shape) { return build(shape, fabric); }, fabric.shape);
}

}  // namespace colltool::predict
