#include "team/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/hash.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"

namespace colltool::team {
namespace {

constexpr int64_t nobody = std::numeric_limits<int64_t>::max();

// Several questions to all ranks, answered in one exchange. The answers are valid after `ask`.
class Poll {
 public:
  size_t least(int64_t value) {
    values_.push_back(value);
    return values_.size() - 1;
  }
  size_t spread(uint64_t value) {
    least(static_cast<int64_t>(value));
    return least(static_cast<int64_t>(~value)) - 1;
  }

  void ask(Exchange& exchange) { exchange.take_least(values_); }
  int64_t operator[](size_t question) const { return values_[question]; }
  bool is_unanimous(size_t spread) const { return values_[spread] == ~values_[spread + 1]; }

 private:
  std::vector<int64_t> values_;
};

std::string settings_that_must_agree(const Settings& settings) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : settings.given()) {
    const Setting* setting = find_setting(name);
    if (setting == nullptr || (setting->must_agree && value != setting->default_value))
      pairs.push_back(fmt::format("{}={}", name, value));
  }
  return pairs.empty() ? "none" : join(pairs, " ");
}

std::string plugin_files(const registry::Registry& registry) {
  std::vector<std::string> files;
  for (const registry::Plugin& plugin : registry.plugins()) files.push_back(plugin.file);
  return files.empty() ? "none" : join(files, " ");
}

// The first rank that differs from rank 0 says how.
void tell_difference(const char* what, uint64_t digest, const std::string& own, Exchange& exchange) {
  uint64_t first_digest = digest;
  exchange.broadcast(std::as_writable_bytes(std::span(&first_digest, 1)));
  const std::string first = exchange.broadcast_text(own);
  int64_t speaker = digest != first_digest ? exchange.rank() : nobody;
  exchange.take_least({&speaker, 1});
  if (speaker != exchange.rank()) return;
  notice(printable(
      fmt::format("warning: ranks 0 and {0} have different {1}, so all collectives are left to the host MPI; "
                  "give every rank the same (rank 0: {2}; rank {0}: {3})",
                  speaker, what, first, own)));
}

std::string own_rules(Process& process) {
  const std::scoped_lock lock(process.rules.mutex);
  if (!process.rules.own) {
    for (const std::string& warning : process.settings.warnings()) notice("warning: " + warning);
    for (const std::string& problem : process.registry.problems()) notice("warning: " + problem);
    process.rules.own = selection::gather_policy(process.settings, process.registry);
  }
  return *process.rules.own;
}

}  // namespace

Configuration agree_on_configuration(Process& process, Exchange& exchange) {
  const bool is_first = exchange.rank() == 0;
  std::string rules = is_first ? own_rules(process) : "";
  const auto digest_of = [](const std::string& text) { return hash_combine(0, text) | 1; };
  std::unique_lock lock(process.rules.mutex);
  const uint64_t known_digest = process.rules.digest;
  Configuration configuration{.policy = process.rules.policy};
  lock.unlock();

  const std::string settings = settings_that_must_agree(process.settings);
  const uint64_t plugins = process.registry.digest();
  Poll poll;
  const size_t id = poll.least(is_first ? static_cast<int64_t>(node::random_word()) : nobody);
  const size_t cpu_list = poll.least(-std::ssize(topology::format_cpus(process.cpus)));
  const size_t rules_spread = poll.spread(is_first ? digest_of(rules) : known_digest);
  const size_t settings_spread = poll.spread(digest_of(settings));
  const size_t plugins_spread = poll.spread(plugins);
  poll.ask(exchange);
  configuration.id = poll[id];
  configuration.longest_cpu_list = -poll[cpu_list];

  if (!poll.is_unanimous(rules_spread)) rules = exchange.broadcast_text(std::move(rules));
  if (!rules.empty() && digest_of(rules) != known_digest) {
    configuration.policy = selection::decode_policy(rules);
    lock.lock();
    process.rules.digest = digest_of(rules);
    process.rules.policy = configuration.policy;
    lock.unlock();
  }

  if (!poll.is_unanimous(settings_spread)) {
    configuration.are_settings_equal = false;
    configuration.refusal = "the ranks' settings differ";
    tell_difference("settings", digest_of(settings), settings, exchange);
  } else if (!poll.is_unanimous(plugins_spread)) {
    configuration.refusal = "the ranks' plugins differ";
    tell_difference("plugins", plugins, plugin_files(process.registry), exchange);
  }
  return configuration;
}

Conditions agree_on_conditions(const Abilities& own, const std::string& why_no_thread,
                               const std::string& sign_of_gpu, const Node& node, Exchange& exchange) {
  constexpr std::array all_abilities = {&Abilities::threads_may_message, &Abilities::sees_completions,
                                        &Abilities::no_fault_tolerance, &Abilities::progress_thread,
                                        &Abilities::uses_only_mpi};
  const int rank = exchange.rank();
  Poll poll;
  for (const auto ability : all_abilities) poll.least(own.*ability ? 1 : 0);
  const size_t arena = poll.least(node.arena ? 1 : 0);
  const size_t single_copy = poll.least(node.single_copy ? 1 : 0);
  const size_t own_processor = poll.least(node.oversubscribed ? 0 : 1);
  const auto first_to_know = [&](const std::string& why) { return poll.least(why.empty() ? nobody : rank); };
  const size_t tells_of_arena = first_to_know(node.why_no_arena);
  const size_t tells_of_single_copy = first_to_know(node.why_no_single_copy);
  const size_t tells_of_thread = first_to_know(why_no_thread);
  const size_t tells_of_gpu = first_to_know(sign_of_gpu);
  poll.ask(exchange);

  Conditions conditions{.shared_memory = poll[arena] != 0,
                        .single_copy = poll[single_copy] != 0,
                        .oversubscribed = poll[own_processor] == 0,
                        .gpu_buffers = poll[tells_of_gpu] != nobody};
  for (size_t at = 0; at < all_abilities.size(); ++at)
    conditions.abilities.*all_abilities[at] = poll[at] != 0;

  if (!conditions.abilities.no_fault_tolerance) {
    conditions.refusal = "the MPI has fault tolerance switched on";
    if (rank == 0) notice(fmt::format("{}, so all collectives are left to it", conditions.refusal));
    return conditions;
  }

  if (poll[tells_of_gpu] == rank) {
    notice(
        fmt::format("buffers may be on a GPU ({}), so long messages are left to the host MPI; if none is, "
                    "set host_buffers=1",
                    sign_of_gpu));
  }
  if (poll[tells_of_arena] == rank) {
    notice(
        fmt::format("there is no shared memory ({}), so collectives take a slower way", node.why_no_arena));
  } else if (poll[tells_of_single_copy] == rank && conditions.shared_memory) {
    notice(fmt::format(
        "single copy is not permitted ({}), so long messages go through shared memory; the setting "
        "single_copy=0 drops this notice",
        node.why_no_single_copy));
  }
  if (poll[tells_of_thread] == rank)
    notice(
        fmt::format("there is no progress thread ({}), so nonblocking collectives are left to the host MPI",
                    why_no_thread));
  return conditions;
}

plan::Sequence::Store store_for(const Node& node) {
  if (!node.arena) return {};
  return [arena = node.arena, rank = node.rank](std::span<const int32_t> values) {
    return arena->share(values, rank);
  };
}

plan::Layout gather_layout(const Node& node, Exchange& exchange) {
  std::vector<int32_t> own = node.level_groups;
  // A node's key is its first rank. That one need not name itself, and gives its switch instead, as a
  // negative.
  own.push_back(node.rank == 0 ? ~node.switch_key : node.members[0]);
  std::vector<std::vector<int32_t>> keys(own.size(), std::vector<int32_t>(exchange.ranks()));
  if (own.size() > 1 || std::ssize(node.members) < exchange.ranks()) {
    const std::vector<int32_t> all = exchange.gathered<int32_t>(own);
    for (size_t at = 0; at < all.size(); ++at) keys[at % own.size()][at / own.size()] = all[at];
  }
  std::vector<int32_t>& nodes = keys.back();
  std::vector<int32_t> switches(nodes.size());
  for (int32_t rank = 0; rank < exchange.ranks(); ++rank) {
    switches[rank] = nodes[rank] < 0 ? ~std::exchange(nodes[rank], rank) : switches[nodes[rank]];
  }
  return plan::Layout(keys, store_for(node), switches);
}

}  // namespace colltool::team
