#include "predict/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "topology/network.hpp"

namespace colltool::predict {
namespace {

constexpr uint64_t most_file_bytes = 64 << 20;

// The places of the job's nodes on a machine whose places come in rows. A ragged job has from a quarter of
// each row to all of it, the same in every run.
std::vector<int> allocate(int nodes, int row, bool is_ragged) {
  std::vector<int> places;
  for (int first = 0; std::ssize(places) < nodes; first += row) {
    const int least = (row + 3) / 4;
    const uint64_t luck = hash_combine(hash_combine(row, first), 1);
    const int count = is_ragged ? least + static_cast<int>(luck % (row - least + 1)) : row;
    const int skipped = static_cast<int>((luck >> 32) % (row - count + 1));
    for (int at = 0; at < count && std::ssize(places) < nodes; ++at) places.push_back(first + skipped + at);
  }
  return places;
}

// Builds a tree from the leaves' paths. A switch's uplink carries its share of all the cards below it.
class TreeGrower {
 public:
  TreeGrower(const Link& link, int cards) : link_(link), cards_(cards) {}

  struct Step {
    std::string name;
    double taper;  // over all levels up to here
  };
  // For every node of the machine. `path` leads down from below the root. Gives the node's switch.
  int add_node(const std::vector<Step>& path) {
    int at = 0;
    for (const Step& step : path) {
      const auto [child, is_new] = children_.try_emplace({at, step.name}, tree_.switches.size());
      if (is_new) tree_.switches.push_back({at, {link_.latency, 0}});
      at = child->second;
      tree_.switches[at].uplink.bandwidth += cards_ * link_.bandwidth / step.taper;
    }
    return at;
  }

  SwitchTree with_nodes_on(const std::vector<int32_t>& switches) {
    for (const int at : switches) tree_.switch_of_port.insert(tree_.switch_of_port.end(), cards_, at);
    return std::move(tree_);
  }

 private:
  Link link_;
  int cards_;
  SwitchTree tree_{{{-1, {}}}};
  std::map<std::pair<int, std::string>, int> children_;
};

// Real ones route adaptively, which SimGrid's does not; so all of a group's global links count as one.
void wire_dragonfly(Cluster& cluster, const Wiring& wiring) {
  const int row = wiring.nodes_per_switch, group = row * wiring.switches_per_group;
  const std::vector<int> places = allocate(cluster.seating.nodes, row, wiring.is_ragged);
  TreeGrower grower(cluster.fabric.link, cluster.seating.cards);
  std::vector<int> switches((places.back() / group + 1) * group);
  for (int place = 0; place < std::ssize(switches); ++place)
    switches[place] =
        grower.add_node({{std::to_string(place / group), wiring.taper}, {std::to_string(place / row), 1}});
  for (const int place : places) cluster.switch_of_node.push_back(switches[place]);
  SwitchTree tree = grower.with_nodes_on(cluster.switch_of_node);
  // A group's switches, and the groups, are joined directly: two of these links stand for one cable.
  for (SwitchTree::Switch& each : tree.switches) each.uplink.latency /= each.parent == 0 ? 1 : 2;
  cluster.fabric.shape = std::move(tree);
}

void wire_fat_tree(Cluster& cluster, const Wiring& wiring) {
  const int row = wiring.nodes_per_switch, cards = cluster.seating.cards;
  const std::vector<int> places = allocate(cluster.seating.nodes, row, wiring.is_ragged);
  const int uplinks = std::max(1, static_cast<int>(std::lround(row * cards / wiring.taper)));
  cluster.fabric.shape = FatTree{std::max(2, places.back() / row + 1), row * cards, uplinks};
  for (int card = 0; card < std::ssize(cluster.fabric.port_of_card); ++card)
    cluster.fabric.port_of_card[card] = places[card / cards] * cards + card % cards;
  for (const int place : places) cluster.switch_of_node.push_back(place / row);
}

std::vector<unsigned long> sides_for(unsigned long places) {
  std::vector<unsigned long> sides;
  for (int left = 3; left > 0 && (places > 1 || sides.empty()); --left) {
    auto side = static_cast<unsigned long>(std::ceil(std::pow(places, 1.0 / left) - 1e-9));
    // One that divides leaves no place empty.
    for (unsigned long other = 2 * side, least = side; other >= least; --other)
      side = places % other == 0 ? other : side;
    sides.push_back(std::max(side, 2UL));
    places = (places + side - 1) / side;
  }
  return sides;
}

void wire_torus(Cluster& cluster, const Wiring& wiring) {
  constexpr int ragged_row = 8;
  if (cluster.seating.cards != 1) throw UsageError("a torus has a link to each neighbour; leave out --cards");
  cluster.fabric.port_of_card = allocate(cluster.seating.nodes, ragged_row, wiring.is_ragged);
  const unsigned long needed = cluster.fabric.port_of_card.back() + 1;
  const Torus torus{wiring.torus_sides.empty() ? sides_for(needed) : wiring.torus_sides};
  const auto places = std::accumulate(torus.sides.begin(), torus.sides.end(), 1UL, std::multiplies());
  if (places < needed)
    throw UsageError(fmt::format("--torus has {} nodes, and the job spreads over {}", places, needed));
  cluster.fabric.shape = torus;
  cluster.fabric.link.latency = wiring.latency;
}

// A <config> could change the model or write files, and a trace would favour what is simulated first.
std::string plain_platform(const std::string& path) {
  std::string text = normalize_text(read_file(path, most_file_bytes), path);
  for (size_t at = text.find('<'); at != std::string::npos; at = text.find('<', at)) {
    const bool is_comment = text.compare(at, 4, "<!--") == 0;
    const size_t end = text.find(is_comment ? "-->" : ">", at);
    const std::string_view tag = std::string_view(text).substr(at, is_comment ? 0 : end - at);
    for (const char* word :
         {"<config", "<trace", "bandwidth_file", "latency_file", "state_file", "speed_file"}) {
      if (tag.find(word) == std::string::npos) continue;
      throw Error(fmt::format("{}:{}: settings and traces cannot be simulated here; remove this {}",
                              printable(path), 1 + std::count(text.begin(), text.begin() + at, '\n'),
                              *word == '<' ? "element" : word));
    }
    at = end;
  }
  return text;
}

void wire_as_slurm_says(Cluster& cluster, const Wiring& wiring) {
  const std::string& path = wiring.slurm_file;
  const topology::Network network(normalize_text(read_file(path, most_file_bytes), path), path,
                                  process_settings().text("network_topology"));
  std::vector<std::string> hosts = wiring.hosts;
  if (network.nodes().empty())
    throw Error(printable(path) + " puts no nodes on switches; use --network star instead");
  if (hosts.empty()) {
    const std::vector<int> places =
        allocate(cluster.seating.nodes, wiring.nodes_per_switch, wiring.is_ragged);
    if (places.back() >= std::ssize(network.nodes())) {
      throw Error(fmt::format("{} has only {}, and the job spreads over {}; lower --nodes", printable(path),
                              counted(network.nodes().size(), "node"), places.back() + 1));
    }
    for (const int place : places) hosts.push_back(network.nodes()[place]);
  }

  TreeGrower grower(cluster.fabric.link, cluster.seating.cards);
  std::map<std::vector<std::string>, int> leaves;
  for (const std::string& node : network.nodes()) {
    const std::vector<std::string> switches = network.place_of(node).switches;
    std::vector<TreeGrower::Step> down;
    for (const std::string& name : switches) {
      if (!name.empty()) down.insert(down.begin(), {name, wiring.taper});
    }
    leaves[switches] = grower.add_node(down);
  }
  for (const std::string& host : hosts) {
    const topology::NetworkPlace place = network.place_of(host);
    if (place.switches.empty()) throw Error(printable(place.why_no_switches));
    cluster.switch_of_node.push_back(leaves.at(place.switches));
  }
  cluster.fabric.shape = grower.with_nodes_on(cluster.switch_of_node);
}

}  // namespace

selection::TeamFacts Seating::facts(const plan::Sequence& members, rules::Level level) const {
  selection::TeamFacts team{.level = level, .ranks = members.size()};
  std::map<int, int> ranks_on_node;
  std::set<int> caches, packages;
  for (const int rank : members.values()) {
    team.most_ranks_on_a_node = std::max(team.most_ranks_on_a_node, ++ranks_on_node[node_of(rank)]);
    caches.insert(rank % ranks_per_node / ranks_per_cache);
    packages.insert(rank % ranks_per_node / ranks_per_package);
  }
  team.nodes = static_cast<int>(ranks_on_node.size());
  if (team.nodes > 1) return team;
  team.packages = static_cast<int>(packages.size());
  team.caches = std::max(static_cast<int>(caches.size()), team.packages);
  return team;
}

Cluster::Cluster(const Seating& its_seating, const Wiring& wiring, const Costs& its_costs)
    : seating(its_seating), costs(its_costs) {
  fabric.link = {wiring.latency / 2, wiring.bandwidth};
  fabric.port_of_card = plan::Sequence::counting(seating.nodes * seating.cards).values();
  if (const std::string& path = wiring.platform_file; !path.empty()) {
    fabric.shape = PlatformFile{path, plain_platform(path), wiring.hosts};
  } else if (!wiring.slurm_file.empty()) {
    wire_as_slurm_says(*this, wiring);
  } else if (wiring.topology == Topology::fat_tree) {
    wire_fat_tree(*this, wiring);
  } else if (wiring.topology == Topology::dragonfly) {
    wire_dragonfly(*this, wiring);
  } else if (wiring.topology == Topology::torus) {
    wire_torus(*this, wiring);
  } else {
    fabric.shape = TreeGrower(fabric.link, seating.cards).with_nodes_on(std::vector<int32_t>(seating.nodes));
  }
}

Cluster Cluster::with_one_rank_a_node() const {
  Cluster leaders = *this;
  leaders.seating.ranks_per_node = 1;
  leaders.seating.missing = 0;
  return leaders;
}

plan::Layout Cluster::layout() const {
  std::vector<int32_t> nodes, switches;
  for (int rank = 0; rank < seating.ranks(); ++rank) {
    nodes.push_back(seating.node_of(rank));
    if (!switch_of_node.empty()) switches.push_back(switch_of_node[nodes.back()]);
  }
  return plan::Layout({nodes}, {}, switches);
}

}  // namespace colltool::predict
