// Groups whole nodes by the switches above them.
#include "strategy.hpp"

namespace colltool::split {
namespace {

const char* const network_spellings[] = {"switch_level:1", "switch_level:2", "subcomm_min_size:16", nullptr};

std::optional<uint64_t> number_after(std::string_view prefix, std::string_view hint) {
  return whole_number(after(prefix, hint).value_or(""));
}

// FNV-1a, which unlike std::hash is the same in every process.
uint64_t key_of_name(std::string_view name) {
  uint64_t key = 0xcbf29ce484222325;
  for (unsigned char c : name) key = (key ^ c) * 0x100000001b3;
  return key;
}

// From the top down, so that sorting by it keeps each switch's nodes together.
std::string address_of(const SplitQuery& query) {
  std::string address;
  for (size_t level = query.switch_levels; level-- > 0;) address.append(query.switches[level]).append(".");
  return address + query.host;
}

void place_in_network(const SplitQuery& query, SplitReply reply) {
  const std::optional<uint64_t> level = number_after("switch_level:", query.hint);
  if (level == 0U) return reply.group(query.node, query.host);
  if (query.switch_levels == 0) return reply.none(query.why_no_switches);
  if (!level) {
    const uint64_t ranks = *number_after("subcomm_min_size:", query.hint);
    if (ranks == 0) return reply.none("a minimum size of 0 asks for no group", "give 1 or more");
    reply.at_least(ranks);
    return reply.group(query.node, address_of(query));
  }
  if (*level > query.switch_levels) {
    return reply.none("the network has no switch " + std::to_string(*level) + " levels up",
                      "its top is switch_level:" + std::to_string(query.switch_levels));
  }
  // A short branch of an unbalanced tree skips levels, and stays a group of its own until it joins.
  for (size_t below = *level; below-- > 0;) {
    const std::string name = query.switches[below];
    if (!name.empty()) return reply.group(key_of_name(name), "under " + name);
  }
  reply.none(std::string("host '") + query.host + "' is under no switch at this level");
}

void list_network(const SplitQuery& query, SplitReply reply) {
  for (size_t level = 1; level <= query.switch_levels; ++level) {
    reply.offer("switch_level:" + std::to_string(level),
                level == 1 ? "a group for each leaf switch or block"
                           : "a group for each switch " + std::to_string(level) + " levels above the nodes");
  }
  if (query.switch_levels > 0)
    reply.offer("subcomm_min_size:N", "groups of neighbouring nodes with at least N ranks");
}

const colltool_split_strategy network_strategy = {
    .size = sizeof(colltool_split_strategy),
    .name = "network",
    .summary = "Switches and blocks, as Slurm describes them",
    .spellings = network_spellings,
    .accepts = [](const char* hint) -> uint32_t {
      const bool is_ours = number_after("switch_level:", hint) || number_after("subcomm_min_size:", hint);
      return is_ours ? COLLTOOL_SPLIT_USES_NETWORK : 0;
    },
    .place = split_callback<place_in_network>,
    .list = split_callback<list_network>};

}  // namespace
}  // namespace colltool::split

const colltool_plugin* colltool_plugin_v1() {
  return colltool::split::plugin_of<colltool::split::network_strategy>("split_network");
}
