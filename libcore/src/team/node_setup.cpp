#include "team/node_setup.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/notice.hpp"
#include "node/peer_copy.hpp"
#include "node/processors.hpp"
#include "topology/network.hpp"

namespace colltool::team {
namespace {

// What a rank tells the others of its node. Its level keys and its list of CPUs follow.
struct Card {
  int rank;
  int process;
  uint64_t probe_address;
  uint64_t probe_value;
  int64_t quota;  // in processors, rounded up; 0: none
  node::Locator locator;
};

struct Cards {
  std::vector<Card> fixed;
  std::vector<std::vector<uint64_t>> level_keys;
  std::vector<topology::Cpus> cpus;
};

Cards exchange_cards(const Card& own, const Process& process, size_t longest_cpu_list, Exchange& exchange) {
  const size_t key_bytes = process.level_keys.size() * sizeof(uint64_t);
  std::string told(reinterpret_cast<const char*>(&own), sizeof own);
  told.append(reinterpret_cast<const char*>(process.level_keys.data()), key_bytes);
  told.append(topology::format_cpus(process.cpus)).resize(sizeof own + key_bytes + longest_cpu_list + 1);
  const std::vector<char> all = exchange.gathered<char>(told);

  Cards cards;
  for (const char* card = all.data(); card != all.data() + all.size(); card += told.size()) {
    std::memcpy(&cards.fixed.emplace_back(), card, sizeof own);
    auto& keys = cards.level_keys.emplace_back(process.level_keys.size());
    std::copy_n(card + sizeof own, key_bytes, reinterpret_cast<char*>(keys.data()));
    const std::string_view list = card + sizeof own + key_bytes;
    cards.cpus.push_back(list.empty() ? topology::Cpus() : topology::parse_cpus(list));
  }
  return cards;
}

template <typename... Arguments>
void try_arena(Node& node, const Arguments&... arguments) try {
  node.arena = std::make_shared<node::Arena>(arguments...);
} catch (const Error& error) {
  node.why_no_arena = error.what();
}

// Rank 0 has made the arena, or has failed to.
void join_arena(Node& node, const node::Locator& locator, Exchange& exchange) {
  if (!node.arena && locator.process != 0) try_arena(node, locator, exchange.ranks());
  if (!exchange.holds_everywhere(node.arena != nullptr)) return node.arena.reset();
  node.why_no_arena.clear();
  if (node.rank == 0) node.arena->segment().remove_name();
}

// A random word proves that the process is the peer, and not a stranger with its number in another namespace.
bool can_copy_with_all(Node& node, const std::vector<Card>& cards) {
  for (const Card& card : cards) {
    uint64_t value = 0;
    int error = node::read_process(card.process, &value, card.probe_address, sizeof value);
    if (error == 0 && value != card.probe_value) error = ESRCH;
    if (error == 0) error = node::write_process(card.process, card.probe_address, &value, sizeof value);
    if (error == 0) continue;
    node.why_no_single_copy = std::strerror(error);
    return false;
  }
  return true;
}

bool is_oversubscribed(const std::string& setting, const Cards& cards) {
  if (setting != "auto") return setting == "yes";
  const auto is_rationed = [&](const Card& card) {
    return card.quota != 0 && card.quota < std::ssize(cards.fixed);
  };
  return node::must_share_processors(cards.cpus) || std::ranges::any_of(cards.fixed, is_rationed);
}

// Those of the setting `levels`. A group's key is its lowest rank.
topology::LevelKeys chosen_levels(const Cards& cards) {
  topology::LevelKeys levels(cards.level_keys[0].size());
  for (size_t level = 0; level < levels.size(); ++level) {
    std::map<uint64_t, int32_t> lowest;
    for (const std::vector<uint64_t>& keys : cards.level_keys)
      levels[level].push_back(lowest.try_emplace(keys[level], levels[level].size()).first->second);
  }
  return levels;
}

// Collective. Only the node's first rank loads the topology, and only if the bindings can tell ranks apart.
topology::LevelKeys hardware_levels(const Cards& cards, Exchange& within) {
  const int ranks = within.ranks();
  if (ranks <= topology::most_ranks_without_levels || std::ranges::count(cards.cpus, cards.cpus[0]) == ranks)
    return {};
  topology::LevelKeys keys(topology::hardware_level_count, std::vector<int32_t>(ranks));
  try {
    if (within.rank() == 0) {
      static const auto& machine = *new topology::Machine(topology::Machine::local(/*with_devices=*/false));
      keys = topology::hardware_keys(machine, cards.cpus);
    }
  } catch (const Error& error) {
    notice(std::string("shared memory cannot follow the machine's levels: ") + error.what());
  }
  for (std::vector<int32_t>& level : keys) within.broadcast(std::as_writable_bytes(std::span(level)));
  return keys;
}

// Two switches whose keys collide count as one, which costs only speed.
int32_t own_switch_key(const Settings& settings, bool tells_of_errors) try {
  const std::string name = topology::own_leaf_switch(settings);
  return name.empty() ? 0 : static_cast<int32_t>(hash_combine(0, name) % INT32_MAX) + 1;
} catch (const Error& error) {
  if (tells_of_errors)
    notice(std::string("collectives cannot follow the network's switches: ") + error.what());
  return 0;
}

}  // namespace

Node explore_node(const Process& process, Exchange& exchange, size_t longest_cpu_list) {
  const Settings& settings = process.settings;
  const std::string& backing = settings.text("shm_backing");
  const uint64_t limit_bytes = settings.number("shm_limit");
  const std::unique_ptr<Exchange> within = exchange.within_node();
  const int ranks = within->ranks();
  Node node{.rank = within->rank(), .arena = process.arena};
  if (node.rank == 0 && !node.arena && backing != "none")
    try_arena(node, backing == "posix" ? node::Backing::posix : node::Backing::memfd, ranks, limit_bytes);

  static const auto quota = static_cast<int64_t>(std::ceil(node::processor_quota().value_or(0)));
  volatile uint64_t probe = node::random_word();
  Card own{exchange.rank(), getpid(), reinterpret_cast<uintptr_t>(&probe), probe, quota};
  if (node.arena) own.locator = node.arena->segment().locator();
  const Cards cards = exchange_cards(own, process, longest_cpu_list, *within);
  for (int rank = 0; rank < ranks; ++rank) {
    node.members.push_back(cards.fixed[rank].rank);
    node.processes.push_back(cards.fixed[rank].process);
    node.cpus = topology::united(node.cpus, cards.cpus[rank]);
  }
  node.oversubscribed = is_oversubscribed(settings.text("oversubscribed"), cards);
  node.level_keys = chosen_levels(cards);
  for (const std::vector<int32_t>& level : node.level_keys) node.level_groups.push_back(level[node.rank]);
  if (node.level_keys.empty() && !node.oversubscribed) node.level_keys = hardware_levels(cards, *within);
  if (node.rank == 0 && ranks < exchange.ranks())
    node.switch_key = own_switch_key(settings, exchange.rank() == 0);

  // The agreement that follows also keeps every probe alive until all have read it.
  node.single_copy = settings.flag("single_copy") && (ranks == 1 || can_copy_with_all(node, cards.fixed));
  join_arena(node, cards.fixed[0].locator, *within);
  if (!node.arena && backing == "auto") {
    if (node.rank == 0) try_arena(node, node::Backing::posix, ranks, limit_bytes);
    node::Locator locator = node.arena ? node.arena->segment().locator() : node::Locator{};
    within->broadcast(std::as_writable_bytes(std::span(&locator, 1)));
    join_arena(node, locator, *within);
  }
  return node;
}

}  // namespace colltool::team
