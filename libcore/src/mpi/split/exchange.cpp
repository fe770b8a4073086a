#include "mpi/split/exchange.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "mpi/split/criterion.hpp"
#include "topology/binding.hpp"
#include "topology/grouping.hpp"

namespace colltool::mpi {
namespace {

using topology::Placement;

struct SplitMember {
  int rank = 0;
  int size = 0;

  explicit SplitMember(MPI_Comm comm) {
    check(host.Comm_rank(comm, &rank), "MPI_Comm_rank");
    check(host.Comm_size(comm, &size), "MPI_Comm_size");
  }
};

// A launcher other than srun copies the first node's SLURM_TOPOLOGY_ADDR to all the others.
bool addresses_are_copies(MPI_Comm comm, int node) {
  const char* address = std::getenv("SLURM_TOPOLOGY_ADDR");
  std::map<std::string, std::string> node_of;
  for (const auto& told : allgather_texts(comm, {address != nullptr ? address : "", std::to_string(node)})) {
    if (!told[0].empty() && node_of.emplace(told[0], told[1]).first->second != told[1]) return true;
  }
  return false;
}

topology::NetworkPlace own_network_place(bool distrust_address) {
  if (!topology::Network::is_named_in(process_settings()) && !distrust_address) {
    if (auto place = topology::place_from_environment()) return *place;
  }
  static const topology::Network& network =
      *new topology::Network(topology::Network::load(process_settings()));
  topology::NetworkPlace place = network.place_of(node_name());
  if (distrust_address && !network.is_known())
    place.why_no_switches.insert(0, "SLURM_TOPOLOGY_ADDR is the same on several nodes, so ");
  return place;
}

// A rank that cannot read a description still takes part, so that the others do not wait for it.
Placement own_placement(const topology::Hint& hint, int node, bool distrust_address, SplitOutcome& outcome) {
  try {
    const auto place = hint.uses_network ? own_network_place(distrust_address) : topology::NetworkPlace();
    outcome.host = place.node_name;
    return hint.place({hint.uses_machine ? &topology::process_machine() : nullptr,
                       &topology::recorded_binding(), &place, static_cast<uint64_t>(node)});
  } catch (const Error& error) {
    outcome.failed = true;
    return {.refusal = {error.what()}};
  }
}

// The other ranks' reasons are not sent, since each rank reports only its own.
topology::Split exchanged_split(MPI_Comm scope, const Placement& own) {
  std::vector<std::string> told = {std::to_string(own.min_ranks)};
  for (const auto& candidate : own.candidates)
    told.insert(told.end(), {std::to_string(candidate.key), candidate.name});
  const auto all = allgather_texts(scope, told);
  std::vector<Placement> placements(all.size());
  std::vector<topology::PlacedRank> ranks;
  for (size_t rank = 0; rank < all.size(); ++rank) {
    placements[rank].min_ranks = std::stoull(all[rank][0]);
    for (size_t i = 1; i < all[rank].size(); i += 2)
      placements[rank].candidates.push_back({std::stoull(all[rank][i]), all[rank][i + 1]});
    ranks.push_back({0, &placements[rank]});
  }
  placements[SplitMember(scope).rank].refusal = own.refusal;
  return topology::group_ranks(ranks);
}

template <typename Entry>
const Entry* entry_with(int rank, const std::vector<Entry>& entries) {
  for (const Entry& entry : entries) {
    if (std::binary_search(entry.ranks.begin(), entry.ranks.end(), rank)) return &entry;
  }
  return nullptr;
}

// Colours must differ across nodes, so a group's is the rank of one member in the whole communicator.
int rank_in(MPI_Comm whole, MPI_Comm part, int rank_in_part) {
  MPI_Group groups[2];
  int rank = 0;
  check(host.Comm_group(part, &groups[0]), "MPI_Comm_group");
  check(host.Comm_group(whole, &groups[1]), "MPI_Comm_group");
  const int code = host.Group_translate_ranks(groups[0], 1, &rank_in_part, groups[1], &rank);
  for (MPI_Group& group : groups) host.Group_free(&group);
  check(code, "MPI_Group_translate_ranks");
  return rank;
}

}  // namespace

std::vector<std::vector<std::string>> allgather_texts(MPI_Comm comm, const std::vector<std::string>& own) {
  std::string packed;
  for (const std::string& text : own) packed.append(text).push_back('\0');
  const int length = static_cast<int>(packed.size());
  std::vector<int> lengths(SplitMember(comm).size);
  check(host.Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, comm), "exchanging places");
  std::vector<int> starts;
  starts.reserve(lengths.size());
  int64_t total = 0;
  for (int each : lengths) starts.push_back(static_cast<int>(std::exchange(total, total + each)));
  if (total > INT_MAX) throw Error("the ranks' places are too long to exchange");
  std::string bytes(total, '\0');
  check(host.Allgatherv(packed.data(), length, MPI_CHAR, bytes.data(), lengths.data(), starts.data(),
                        MPI_CHAR, comm),
        "exchanging places");
  std::vector<std::vector<std::string>> all(lengths.size());
  for (size_t rank = 0; rank < all.size(); ++rank) {
    for (size_t at = starts[rank], end = at + lengths[rank]; at < end;)
      at += all[rank].emplace_back(&bytes[at]).size() + 1;
  }
  return all;
}

int split_into_nodes(MPI_Comm comm, ScopedComm& node) {
  check(host.Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node.comm), "finding the nodes");
  return rank_in(comm, node.comm, 0);
}

SplitOutcome outcome_of_hint(MPI_Comm comm, const topology::Hint& hint) {
  ScopedComm node;
  const int leader = split_into_nodes(comm, node);
  const bool distrust_address = hint.uses_network && addresses_are_copies(comm, leader);
  const MPI_Comm scope = hint.uses_network ? comm : node.comm;
  SplitOutcome outcome;
  const topology::Split split =
      exchanged_split(scope, own_placement(hint, leader, distrust_address, outcome));
  const int rank = SplitMember(scope).rank;
  if (const topology::Group* group = entry_with(rank, split.groups)) {
    outcome.color = rank_in(comm, scope, group->ranks[0]);
    outcome.group_name = group->name;
  } else {
    outcome.refusal = entry_with(rank, split.null)->refusal;
  }
  return outcome;
}

SplitOutcome outcome_unguided(MPI_Comm comm) {
  ScopedComm node;
  const int leader = split_into_nodes(comm, node);
  const SplitMember member(comm);
  if (SplitMember(node.comm).size < member.size)
    return {.color = leader, .group_name = "the whole node", .level = shared_memory_resource};

  // Levels have no fixed order, so all are tried; among equal groups the more familiar name wins.
  SplitOutcome outcome{.refusal = {"no hardware holds this rank's binding without holding all the ranks",
                                   "launch with mpiexec --bind-to core or srun --cpu-bind=cores"}};
  size_t largest = 0;
  int colors_used = 0;
  for (const char* name :
       {"Package", "NUMANode", "Core", "Die", "L3Cache", "Group", "L2Cache", "L1Cache", "PU"}) {
    const auto hint = process_strategies().find(std::string("hwloc://") + name);
    const Placement own = hint ? own_placement(*hint, leader, false, outcome) : Placement();
    const topology::Split split = exchanged_split(comm, own);
    const topology::Group* group = entry_with(member.rank, split.groups);
    if (outcome.failed) outcome.refusal = own.refusal;
    if (group != nullptr && group->ranks.size() > largest &&
        group->ranks.size() < static_cast<size_t>(member.size)) {
      largest = group->ranks.size();
      outcome = {.color = colors_used + group->ranks[0], .group_name = group->name, .level = hint->text};
    }
    colors_used += member.size;
  }
  return outcome;
}

}  // namespace colltool::mpi
