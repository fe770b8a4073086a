#include "mpi/node.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "node/peer_copy.hpp"
#include "node/processors.hpp"

namespace colltool::mpi {
namespace {

constexpr size_t most_processors = 8192;

struct NodeCard {
  int rank;
  int process;
  uint64_t probe_address;
  uint64_t probe_value;
  double quota;  // 0: none
  node::Locator locator;
  std::bitset<most_processors> processors;
};

bool holds_everywhere(bool holds, MPI_Comm comm) {
  int flag = holds ? 1 : 0;
  check(host.Allreduce(MPI_IN_PLACE, &flag, 1, MPI_INT, MPI_MIN, comm), "MPI_Allreduce");
  return flag != 0;
}

template <typename... Arguments>
void try_arena(Node& node, const Arguments&... arguments) try {
  node.arena = std::make_shared<node::Arena>(arguments..., process_settings().number("shm_limit"));
} catch (const Error& error) {
  node.why_no_arena = error.what();
}

// Rank 0 has made the arena, or has failed to.
void join_arena(Node& node, const node::Locator& locator, MPI_Comm comm) {
  if (node.rank != 0 && locator.process != 0) try_arena(node, locator, static_cast<int>(node.members.size()));
  if (!holds_everywhere(node.arena != nullptr, comm)) return node.arena.reset();
  node.why_no_arena.clear();
  node.arena->segment().remove_name();
  node.arena->claim_partition(node.rank);
}

// A random word proves that the process is the peer, and not a stranger with its number in another namespace.
bool can_copy_with_all(Node& node, const std::vector<NodeCard>& cards) {
  for (const NodeCard& card : cards) {
    uint64_t value = 0;
    int error = node::read_process(card.process, &value, card.probe_address, sizeof value);
    if (error == 0)
      error = value == card.probe_value
                  ? node::write_process(card.process, card.probe_address, &value, sizeof value)
                  : ESRCH;
    if (error == 0) continue;
    node.why_no_single_copy = std::strerror(error);
    return false;
  }
  return true;
}

void count_processors(Node& node, const std::vector<NodeCard>& cards) {
  std::vector<std::vector<int>> allowed(cards.size());
  std::bitset<most_processors> any;
  for (const NodeCard& card : cards) any |= card.processors;
  for (size_t processor = 0, count = any.count(); node.processors.size() < count; ++processor) {
    if (!any[processor]) continue;
    node.processors.push_back(static_cast<int>(processor));
    for (size_t rank = 0; rank < cards.size(); ++rank) {
      if (cards[rank].processors[processor]) allowed[rank].push_back(static_cast<int>(processor));
    }
  }
  const auto is_rationed = [&](const NodeCard& card) {
    return card.quota != 0 && std::ceil(card.quota) < static_cast<double>(cards.size());
  };
  const std::string& setting = process_settings().text("oversubscribed");
  node.oversubscribed = setting == "auto"
                            ? node::must_share_processors(allowed) || std::ranges::any_of(cards, is_rationed)
                            : setting == "yes";
}

}  // namespace

Node explore_node(MPI_Comm comm, const std::vector<int>& own_processors) {
  const std::string& backing = process_settings().text("shm_backing");
  MPI_Comm node_comm = MPI_COMM_NULL;
  check(host.Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node_comm),
        "MPI_Comm_split_type");
  Node node;
  int ranks = 0;
  host.Comm_rank(node_comm, &node.rank);
  host.Comm_size(node_comm, &ranks);

  static const double quota = node::processor_quota().value_or(0);
  volatile uint64_t probe = node::random_word();
  NodeCard own{0, getpid(), reinterpret_cast<uintptr_t>(&probe), probe, quota};
  host.Comm_rank(comm, &own.rank);
  for (int processor : own_processors) own.processors[processor % most_processors] = true;
  if (node.rank == 0 && backing != "none")
    try_arena(node, backing == "posix" ? node::Backing::posix : node::Backing::memfd, ranks);
  if (node.arena) own.locator = node.arena->segment().locator();
  std::vector<NodeCard> cards(ranks);
  check(host.Allgather(&own, sizeof own, MPI_BYTE, cards.data(), sizeof own, MPI_BYTE, node_comm),
        "MPI_Allgather");
  for (const NodeCard& card : cards) {
    node.members.push_back(card.rank);
    node.processes.push_back(card.process);
  }
  count_processors(node, cards);

  // The agreement that follows also keeps every probe alive until all have read it.
  node.single_copy = process_settings().flag("single_copy") && (ranks == 1 || can_copy_with_all(node, cards));
  join_arena(node, cards[0].locator, node_comm);
  if (!node.arena && backing == "auto") {
    if (node.rank == 0) try_arena(node, node::Backing::posix, ranks);
    node::Locator locator = node.arena ? node.arena->segment().locator() : node::Locator{};
    check(host.Bcast(&locator, sizeof locator, MPI_BYTE, 0, node_comm), "MPI_Bcast");
    join_arena(node, locator, node_comm);
  }
  host.Comm_free(&node_comm);
  return node;
}

}  // namespace colltool::mpi
