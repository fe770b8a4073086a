#include "mpich/algorithms.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace colltool::mpich {
namespace {

enum Trait : unsigned {
  needs_pow2 = 1U << 0,
  needs_parent = 1U << 1,
  needs_consecutive = 1U << 2,
  needs_one_node = 1U << 3,
  needs_commutative = 1U << 4,
  needs_built_in = 1U << 5,
  needs_many = 1U << 6,
  needs_in_place = 1U << 7,
  needs_two_buffers = 1U << 8,
  needs_regular = 1U << 9,
  hides_parameters = 1U << 10,
  only_4_0 = 1U << 11,
  only_5_0 = 1U << 12,
};

// In the order of the traits.
constexpr Test needed_tests[] = {
    yes(Quantity::power_of_two), yes(Quantity::parent),   yes(Quantity::consecutive), yes(Quantity::one_node),
    yes(Quantity::commutative),  yes(Quantity::built_in), no(Quantity::few),          yes(Quantity::in_place),
    no(Quantity::in_place),      yes(Quantity::regular)};

// Each of the names exists for each of the calls.
struct Family {
  const char* calls;
  const char* names;
  unsigned traits = 0;
  const char* parameters = "";
};

// Beside these, each blocking collective has allcomm_nb.
constexpr Family generic_families[] = {
    {"allgather allgatherv", "intra_brucks intra_ring"},
    {"allgather allgatherv", "intra_recursive_doubling", needs_pow2},
    {"allgather", "intra_k_brucks", only_5_0, "k"},
    {"allgather", "intra_recexch_doubling intra_recexch_halving", only_5_0, "k single_phase_recv"},
    {"allgather", "inter_local_gather_remote_bcast"},
    {"allgatherv", "inter_remote_gather_local_bcast"},
    {"allreduce", "intra_recursive_doubling inter_reduce_exchange_bcast"},
    {"allreduce", "intra_reduce_scatter_allgather", needs_built_in | needs_many},
    {"allreduce reduce", "intra_smp", needs_parent | needs_commutative},
    {"allreduce", "intra_tree", only_5_0, "tree_type k chunk_size buffer_per_child"},
    {"allreduce", "intra_recexch", only_5_0, "k single_phase_recv"},
    {"allreduce", "intra_ring", only_5_0 | needs_commutative},
    {"allreduce", "intra_recursive_multiplying", only_5_0 | needs_commutative, "k"},
    {"allreduce", "intra_k_reduce_scatter_allgather", only_5_0 | needs_commutative, "k single_phase_recv"},
    {"allreduce", "intra_ccl", only_5_0, "ccl"},
    {"alltoall", "intra_brucks intra_pairwise", needs_two_buffers},
    {"alltoall", "intra_k_brucks", only_5_0 | needs_two_buffers, "k"},
    {"alltoall alltoallv alltoallw", "intra_scattered", needs_two_buffers},
    {"alltoall alltoallv alltoallw", "intra_pairwise_sendrecv_replace", needs_in_place},
    {"alltoall alltoallv alltoallw", "inter_pairwise_exchange"},
    {"barrier", "intra_dissemination", only_4_0},
    {"barrier", "intra_k_dissemination intra_recexch", only_5_0, "k"},
    {"barrier bcast", "intra_smp", needs_parent},
    {"barrier", "inter_bcast"},
    {"bcast", "intra_binomial intra_scatter_recursive_doubling_allgather intra_scatter_ring_allgather"},
    {"bcast", "intra_tree", only_5_0, "tree_type k is_non_blocking"},
    {"bcast", "intra_pipelined_tree", only_5_0, "tree_type k is_non_blocking chunk_size recv_pre_posted"},
    {"bcast", "inter_remote_send_local_bcast"},
    {"exscan scan", "intra_recursive_doubling"},
    {"scan", "intra_smp", needs_consecutive},
    {"gather scatter", "intra_binomial inter_linear"},
    {"gather", "inter_local_gather_remote_send"},
    {"scatter", "inter_remote_send_local_scatter"},
    {"gatherv scatterv", "allcomm_linear"},
    {"reduce", "intra_binomial inter_local_reduce_remote_send"},
    {"reduce", "intra_reduce_scatter_gather", needs_built_in | needs_many},
    {"reduce_scatter reduce_scatter_block", "intra_recursive_doubling inter_remote_reduce_local_scatter"},
    {"reduce_scatter reduce_scatter_block", "intra_pairwise intra_recursive_halving", needs_commutative},
    {"reduce_scatter", "intra_noncommutative", needs_pow2 | needs_regular},
    {"reduce_scatter_block", "intra_noncommutative", needs_pow2},

    {"iallgather iallgatherv", "intra_sched_brucks intra_sched_ring intra_tsp_ring"},
    {"iallgather iallgatherv", "intra_sched_recursive_doubling", needs_pow2},
    {"iallgather iallgatherv", "intra_tsp_brucks intra_tsp_recexch_doubling intra_tsp_recexch_halving",
     hides_parameters},
    {"iallgather", "inter_sched_local_gather_remote_bcast"},
    {"iallgatherv", "inter_sched_remote_gather_local_bcast"},
    {"iallreduce", "intra_sched_naive intra_sched_recursive_doubling inter_sched_remote_reduce_local_bcast"},
    {"iallreduce", "intra_sched_reduce_scatter_allgather", needs_built_in | needs_many},
    {"iallreduce ireduce", "intra_sched_smp", needs_parent | needs_commutative},
    {"iallreduce", "intra_tsp_recexch_single_buffer intra_tsp_recexch_multiple_buffer", 0, "k"},
    {"iallreduce", "intra_tsp_recexch_reduce_scatter_recexch_allgatherv", needs_commutative, "k"},
    {"iallreduce", "intra_tsp_ring", needs_commutative},
    {"iallreduce", "intra_tsp_tree", 0, "tree_type k chunk_size buffer_per_child"},
    {"ialltoall", "intra_sched_brucks intra_sched_pairwise intra_sched_permuted_sendrecv", needs_two_buffers},
    {"ialltoall", "intra_tsp_ring"},
    {"ialltoall", "intra_tsp_brucks intra_tsp_scattered", hides_parameters},
    {"ialltoall ialltoallv ialltoallw", "intra_sched_inplace", needs_in_place},
    {"ialltoall ialltoallv ialltoallw", "inter_sched_pairwise_exchange"},
    {"ialltoallv ialltoallw", "intra_sched_blocked", needs_two_buffers},
    {"ialltoallv ialltoallw", "intra_tsp_blocked", needs_two_buffers | hides_parameters},
    {"ialltoallv ialltoallw", "intra_tsp_inplace", needs_in_place},
    {"ialltoallv", "intra_tsp_scattered", needs_two_buffers | hides_parameters},
    {"ibarrier", "intra_sched_recursive_doubling inter_sched_bcast"},
    {"ibarrier", "intra_tsp_recexch", hides_parameters},
    {"ibarrier", "intra_tsp_k_dissem", only_5_0 | hides_parameters},
    {"ibcast", "intra_sched_binomial intra_sched_scatter_ring_allgather inter_sched_flat"},
    {"ibcast", "intra_sched_scatter_recursive_doubling_allgather", needs_pow2},
    {"ibcast iscan", "intra_sched_smp", needs_parent},
    {"ibcast", "intra_tsp_ring", 0, "chunk_size"},
    {"ibcast", "intra_tsp_scatterv_recexch_allgatherv", 0, "scatterv_k allgatherv_k"},
    {"ibcast", "intra_tsp_tree", 0, "tree_type k chunk_size"},
    {"iexscan iscan", "intra_sched_recursive_doubling"},
    {"iscan", "intra_tsp_recursive_doubling"},
    {"igather iscatter ireduce", "intra_sched_binomial"},
    {"igather iscatter", "intra_tsp_tree", hides_parameters},
    {"igather", "inter_sched_long inter_sched_short"},
    {"iscatter", "inter_sched_linear inter_sched_remote_send_local_scatter"},
    {"igatherv iscatterv ineighbor_allgather ineighbor_allgatherv ineighbor_alltoall ineighbor_alltoallv "
     "ineighbor_alltoallw",
     "allcomm_sched_linear allcomm_tsp_linear"},
    {"ireduce", "inter_sched_local_reduce_remote_send"},
    {"ireduce", "intra_sched_reduce_scatter_gather", needs_built_in | needs_many},
    {"ireduce", "intra_tsp_ring", 0, "chunk_size buffer_per_child"},
    {"ireduce", "intra_tsp_tree", needs_commutative, "tree_type k chunk_size buffer_per_child"},
    {"ireduce_scatter ireduce_scatter_block",
     "intra_sched_recursive_doubling inter_sched_remote_reduce_local_scatterv"},
    {"ireduce_scatter ireduce_scatter_block", "intra_sched_pairwise intra_sched_recursive_halving",
     needs_commutative},
    {"ireduce_scatter ireduce_scatter_block", "intra_tsp_recexch", needs_commutative | hides_parameters},
    {"ireduce_scatter", "intra_sched_noncommutative", needs_pow2 | needs_regular},
    {"ireduce_scatter_block", "intra_sched_noncommutative", needs_pow2},
};

constexpr Family ch4_families[] = {
    {"allgather allgatherv alltoall alltoallv alltoallw exscan gather gatherv reduce_scatter "
     "reduce_scatter_block scatter scatterv",
     "alpha"},
    {"allgather alltoall", "beta", only_5_0},
    {"allreduce reduce", "alpha", needs_parent | needs_commutative},
    {"allreduce barrier scan", "beta"},
    {"allreduce", "gamma", needs_one_node},
    {"barrier bcast", "alpha", needs_parent},
    {"bcast", "beta", needs_parent},
    {"bcast reduce", "gamma"},
    {"bcast", "delta", only_5_0 | needs_parent},
    {"reduce", "beta", needs_parent | needs_commutative},
    {"scan", "alpha", needs_consecutive},
};

constexpr Family posix_families[] = {
    {"barrier bcast", "release_gather"},
    {"allreduce reduce", "release_gather", needs_commutative},
    {"bcast", "ipc_read", only_5_0},
};

std::string leaf_key(Layer layer, std::string call, const std::string& name) {
  if (layer == Layer::posix) return fmt::format("algorithm=MPIDI_POSIX_mpi_{}_{}", call, name);
  call.replace(0, 1, to_upper(call.substr(0, 1)));
  return layer == Layer::ch4 ? fmt::format("composition=MPIDI_{}_intra_composition_{}", call, name)
                             : fmt::format("algorithm=MPIR_{}_{}", call, name);
}

void add_family(std::vector<Algorithm>& list, Layer layer, const Family& family) {
  for (const std::string& call : split(family.calls, ' ')) {
    for (const std::string& name : split(family.names, ' ')) {
      std::vector<Test> needs;
      if (name.starts_with("inter_")) needs.push_back(yes(Quantity::inter));
      if (name.starts_with("intra_")) needs.push_back(no(Quantity::inter));
      for (size_t bit = 0; bit < std::size(needed_tests); ++bit) {
        if ((family.traits >> bit & 1) != 0) needs.push_back(needed_tests[bit]);
      }
      list.push_back({leaf_key(layer, call, name),
                      layer == Layer::generic ? name.substr(name.find('_') + 1) : name, layer,
                      *find_call(call), needs, split(family.parameters, ' '),
                      (family.traits & hides_parameters) != 0, (family.traits & only_5_0) == 0,
                      (family.traits & only_4_0) == 0});
    }
  }
}

}  // namespace

std::string_view variable_of(Layer layer) {
  return std::array{"MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE",
                    "MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE",
                    "MPIR_CVAR_CH4_POSIX_COLL_SELECTION_TUNING_JSON_FILE"}[static_cast<size_t>(layer)];
}

const std::vector<Algorithm>& all_algorithms() {
  static const std::vector<Algorithm> algorithms = [] {
    std::vector<Algorithm> list;
    for (const Family& family : generic_families) add_family(list, Layer::generic, family);
    add_family(list, Layer::generic, {join(collective_names(), " ").c_str(), "allcomm_nb"});
    for (const Family& family : ch4_families) add_family(list, Layer::ch4, family);
    for (const Family& family : posix_families) add_family(list, Layer::posix, family);
    return list;
  }();
  return algorithms;
}

const Algorithm* find_algorithm(std::string_view key) {
  const auto found = std::ranges::find(all_algorithms(), key, &Algorithm::key);
  return found != all_algorithms().end() ? &*found : nullptr;
}

const Algorithm* passing_composition(Collective collective) {
  const bool is_beta =
      collective == COLLTOOL_ALLREDUCE || collective == COLLTOOL_BARRIER || collective == COLLTOOL_SCAN;
  if (!is_beta && collective != COLLTOOL_BCAST && collective != COLLTOOL_REDUCE) return nullptr;
  return find_algorithm(leaf_key(Layer::ch4, std::string(name_of(collective)), is_beta ? "beta" : "gamma"));
}

}  // namespace colltool::mpich
