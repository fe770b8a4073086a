// The set-up of a context: everything on which a later choice depends is made equal on all ranks here.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "base/hash.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "mpi/context.hpp"
#include "mpi/node.hpp"
#include "mpi/runtime.hpp"
#include "mpi/split/split.hpp"
#include "topology/binding.hpp"

namespace colltool::mpi {
namespace {

struct Configuration {
  uint64_t settings;
  uint64_t plugins;
  uint64_t nonce;
  uint64_t policy;  // the digest of rank 0's rules, and elsewhere of those that the rank last got
  uint64_t policy_bytes;
};

struct KnownPolicy {
  uint64_t digest = 0;
  std::shared_ptr<const selection::Policy> policy;
};

// The rules that this process last got, after `newer` if that is given. A malleable job makes a context
// at every resize, and need not send and decode the same rules each time.
KnownPolicy known_policy(const KnownPolicy* newer = nullptr) {
  static std::mutex mutex;
  static KnownPolicy& known = *new KnownPolicy;  // Outlives exit handlers.
  const std::scoped_lock lock(mutex);
  return newer != nullptr ? known = *newer : known;
}

enum Trait : uint64_t {
  has_arena = 1,
  has_single_copy = 2,
  has_own_processor = 4,
  has_thread_multiple = 8,
  has_polled_requests = 16,
  has_host_memory_only = 32,
  knows_why_no_arena = 64,
  knows_why_no_single_copy = 128,
};

std::string settings_that_must_agree() {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : process_settings().given()) {
    const Setting* setting = find_setting(name);
    if (setting == nullptr || (setting->must_agree && value != setting->default_value))
      pairs.push_back(fmt::format("{}={}", name, value));
  }
  return pairs.empty() ? "none" : join(pairs, " ");
}

std::string plugin_files() {
  std::vector<std::string> files;
  for (const registry::Plugin& plugin : registry::process_registry().plugins()) files.push_back(plugin.file);
  return files.empty() ? "none" : join(files, " ");
}

bool supports_gpu_buffers() {
  for (const char* name : {"MPIX_Query_cuda_support", "MPIX_Query_hip_support", "MPIX_Query_rocm_support",
                           "MPIX_Query_ze_support"}) {
    auto* query = reinterpret_cast<int (*)()>(host_symbol(name));
    if (query != nullptr && query() != 0) return true;
  }
  // Intel MPI, Cray MPICH and MVAPICH, which may answer no query.
  for (const char* name : {"I_MPI_OFFLOAD", "MPICH_GPU_SUPPORT_ENABLED", "MV2_USE_CUDA", "MV2_USE_ROCM"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && value[0] != '\0' && std::strcmp(value, "0") != 0) return true;
  }
  return false;
}

// The first rank that differs from rank 0 says how.
void compare_configurations(const std::vector<Configuration>& all, int rank, MPI_Comm comm,
                            Agreement& agreement) {
  const auto compare = [&](uint64_t Configuration::*digest, const char* what, const std::string& own) {
    const auto other = std::ranges::find_if(
        all, [&](const Configuration& theirs) { return theirs.*digest != all[0].*digest; });
    if (other == all.end()) return true;
    const std::string first = broadcast_text(own, comm);
    agreement.refusal = fmt::format("the ranks' {} differ", what);
    if (other - all.begin() == rank) {
      notice(
          printable(fmt::format("warning: ranks 0 and {0} have different {1}, so all collectives are left to "
                                "the host MPI; give every "
                                "rank the same (rank 0: {2}; rank {0}: {3})",
                                rank, what, first, own)));
    }
    return false;
  };
  agreement.are_settings_equal = compare(&Configuration::settings, "settings", settings_that_must_agree());
  if (agreement.are_settings_equal) compare(&Configuration::plugins, "plugins", plugin_files());
}

uint64_t traits_of(const Node& node) {
  int thread_level = 0;
  host.Query_thread(&thread_level);
  const std::pair<bool, Trait> facts[] = {
      {node.arena != nullptr, has_arena},
      {node.single_copy, has_single_copy},
      {!node.oversubscribed, has_own_processor},
      {thread_level == MPI_THREAD_MULTIPLE, has_thread_multiple},
      {host_symbol("PMPIX_Grequest_start") != nullptr, has_polled_requests},
      {process_settings().flag("host_buffers") || !supports_gpu_buffers(), has_host_memory_only},
      {!node.why_no_arena.empty(), knows_why_no_arena},
      {!node.why_no_single_copy.empty(), knows_why_no_single_copy}};
  uint64_t traits = 0;
  for (const auto& [holds, trait] : facts) traits |= holds ? trait : uint64_t{0};
  return traits;
}

void share_placement(MPI_Comm comm, int ranks, Agreement& agreement) {
  team::Placement& placement = agreement.placement;
  Node node = explore_node(comm, agreement.own_processors);
  std::vector<uint64_t> own = {traits_of(node), static_cast<uint64_t>(node.members[0])};
  for (uint64_t key : level_keys()) own.push_back(key);
  const auto width = static_cast<int>(own.size());
  std::vector<uint64_t> all(own.size() * ranks);
  check(host.Allgather(own.data(), width, MPI_UINT64_T, all.data(), width, MPI_UINT64_T, comm),
        "MPI_Allgather");

  uint64_t common = ~uint64_t{0};
  uint64_t earlier = 0;
  placement.level_keys.resize(width - 2);
  for (int rank = 0; rank < ranks; ++rank) {
    const uint64_t* row = &all[own.size() * rank];
    common &= row[0];
    earlier |= rank < placement.rank ? row[0] : 0;
    placement.node_of[rank] = static_cast<int>(row[1]);
    for (int level = 0; level < width - 2; ++level) placement.level_keys[level].push_back(row[2 + level]);
  }
  for (size_t index = 0; node.arena && index < node.members.size(); ++index)
    placement.arena_rank_of[node.members[index]] = static_cast<int>(index);
  placement.processes = std::move(node.processes);
  placement.shared_memory = (common & has_arena) != 0;
  placement.single_copy = (common & has_single_copy) != 0;
  placement.oversubscribed = (common & has_own_processor) == 0;
  placement.oversubscribed_here = node.oversubscribed;
  agreement.has_thread_multiple = (common & has_thread_multiple) != 0;
  agreement.has_polled_requests = (common & has_polled_requests) != 0;
  agreement.arena = std::move(node.arena);
  agreement.node_processors = std::move(node.processors);
  agreement.node_rank = node.rank;

  const uint64_t first_to_know = own[0] & ~earlier;
  if ((first_to_know & knows_why_no_arena) != 0) {
    notice(
        fmt::format("there is no shared memory ({}), so collectives take a slower way", node.why_no_arena));
  } else if ((first_to_know & knows_why_no_single_copy) != 0 && placement.shared_memory) {
    notice(fmt::format(
        "single copy is not permitted ({}), so long messages go through shared memory; the setting "
        "single_copy=0 drops this notice",
        node.why_no_single_copy));
  }
  if ((common & has_host_memory_only) != 0) return;
  agreement.refusal = "the MPI has GPU support switched on";
  if (placement.rank == 0)
    notice(agreement.refusal +
           ", so all collectives are left to it; if no buffer is on a GPU, set host_buffers=1");
}

}  // namespace

std::string broadcast_text(std::string text, MPI_Comm comm) {
  auto length = static_cast<int>(text.size());
  check(host.Bcast(&length, 1, MPI_INT, 0, comm), "MPI_Bcast");
  text.resize(length);
  check(host.Bcast(text.data(), length, MPI_CHAR, 0, comm), "MPI_Bcast");
  return text;
}

Agreement agree(MPI_Comm comm) {
  const Settings& settings = process_settings();
  const registry::Registry& registry = registry::process_registry();
  Agreement agreement;
  team::Placement& placement = agreement.placement;
  int ranks = 0;
  host.Comm_size(comm, &ranks);
  host.Comm_rank(comm, &placement.rank);
  placement.node_of.resize(ranks);
  placement.arena_rank_of.assign(ranks, -1);
  const char* few_tags = std::getenv("_COLLTOOL_TAGS");  // Lets a test use them up.
  placement.tags = few_tags != nullptr ? std::atoi(few_tags) : runtime.tag_count;
  agreement.own_processors = topology::recorded_binding();

  std::string policy;
  KnownPolicy known = known_policy();
  static const uint64_t plugins = registry.digest();
  Configuration own{hash_combine(0, settings_that_must_agree()), plugins, node::random_word(), known.digest};
  if (placement.rank == 0) {
    for (const std::string& warning : settings.warnings()) notice("warning: " + warning);
    registry::load_plugins();
    static const std::string& gathered = *new std::string(selection::gather_policy(settings, registry));
    static const uint64_t digest = hash_combine(0, gathered) | 1;
    policy = gathered;
    own.policy = digest;
    own.policy_bytes = policy.size();
  }
  std::vector<Configuration> all(ranks);
  check(host.Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, comm), "MPI_Allgather");
  agreement.id = all[0].nonce;
  if (std::ranges::any_of(all, [&](const Configuration& theirs) { return theirs.policy != all[0].policy; })) {
    policy.resize(all[0].policy_bytes);
    check(host.Bcast(policy.data(), static_cast<int>(policy.size()), MPI_CHAR, 0, comm), "MPI_Bcast");
  }
  if (known.digest != all[0].policy)
    known_policy(&(known = {all[0].policy, selection::decode_policy(policy)}));
  agreement.policy = known.policy;

  compare_configurations(all, placement.rank, comm, agreement);
  if (agreement.refusal.empty()) {
    share_placement(comm, ranks, agreement);
  } else {
    agreement.has_thread_multiple = false;
  }
  return agreement;
}

}  // namespace colltool::mpi
