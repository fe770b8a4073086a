// shm's algorithms. Two ranks take the first that suits; more take the least estimate, and of equals the
// first.
#include <colltool/plugin.h>

#include <deque>
#include <new>

#include "copying.hpp"
#include "estimates.hpp"

namespace shm {
namespace {

constexpr colltool_parameter radix_parameter{
    sizeof(colltool_parameter), "radix", "ranks that meet in one round", 8, 2, 1024, 0};
constexpr colltool_parameter chunk_parameter{sizeof(colltool_parameter),
                                             "chunk",
                                             "bytes in a slot, at least 1K; 0: by message size",
                                             0,
                                             0,
                                             bulk_bytes,
                                             1};
constexpr colltool_parameter stores_parameter{sizeof(colltool_parameter),
                                              "stores",
                                              "into slots; 0: as measured, 1: ordinary, 2: streaming",
                                              0,
                                              0,
                                              2,
                                              0};
constexpr colltool_parameter fan_parameter{
    sizeof(colltool_parameter), "radix", "most members of a group; 0: by the team", 0, 0, 1024, 0};
constexpr const colltool_parameter* tree_parameters[] = {&fan_parameter, nullptr};
constexpr const colltool_parameter* level_parameters[] = {&chunk_parameter, &stores_parameter, &fan_parameter,
                                                          nullptr};
constexpr const colltool_parameter* radix_parameters[] = {&radix_parameter, nullptr};
constexpr const colltool_parameter* pipeline_parameters[] = {&chunk_parameter, &stores_parameter, nullptr};

constexpr colltool_bounds several_ranks{.min_ranks = 2};
constexpr colltool_bounds short_messages{.min_ranks = 2, .max_bytes = eager_bytes};

template <typename Pattern>
constexpr uint32_t reduces_for_itself =
    std::is_same_v<Pattern, Sliced> || std::is_same_v<Pattern, Chain> ? 0 : COLLTOOL_REDUCES_FOR_ITSELF;

class Catalogue {
 public:
  Catalogue();
  const colltool_algorithm* const* list() const { return list_.data(); }

 private:
  colltool_algorithm& add(colltool_collective collective, const char* name, const char* summary,
                          const colltool_direct& kernel) {
    colltool_algorithm& algorithm =
        algorithms_.emplace_back(colltool_algorithm{sizeof algorithm, collective, name, summary});
    algorithm.limits = several_ranks;
    algorithm.direct = &kernel;
    list_.push_back(&algorithm);
    return algorithm;
  }

  template <typename Pattern, colltool_collective C>
  void add_eager() {
    colltool_algorithm& algorithm =
        add(C, "eager", "one slot for each message, with tiny ones in the flag's cache line",
            eager_kernel<Pattern, C>);
    algorithm.limits = short_messages;
    algorithm.needs = reduces_for_itself<Pattern>;
    algorithm.estimate = estimate<C, Method::flat>;
  }

  template <typename Pattern, colltool_collective C>
  colltool_algorithm& add_pipeline(const char* name = "pipeline",
                                   const char* summary = "chunks through a ring of slots") {
    colltool_algorithm& algorithm = add(C, name, summary, pipeline_kernel<Pattern, C>);
    algorithm.parameters = pipeline_parameters;
    algorithm.max_element_bytes = bulk_bytes;
    algorithm.needs = COLLTOOL_TAKES_PACKER | reduces_for_itself<Pattern>;
    algorithm.estimate = estimate < C, std::is_same_v<Pattern, Sliced>  ? Method::sliced
                                       : std::is_same_v<Pattern, Chain> ? Method::chain
                                                                        : Method::flat > ;
    return algorithm;
  }

  template <typename Pattern, colltool_collective C>
  void add_levels(uint64_t most_ranks_in_tree = 0, uint64_t most_ranks = 0) {
    colltool_algorithm& tree =
        add(C, "tree", "short slots along the machine's levels", tree_kernel<Pattern, C>);
    tree.parameters = tree_parameters;
    tree.limits = short_messages;
    tree.limits.max_ranks = most_ranks_in_tree;
    tree.estimate = estimate<C, Method::tree>;

    colltool_algorithm& levels =
        add(C, "levels", "chunks along the machine's levels", levels_kernel<Pattern, C>);
    levels.parameters = level_parameters;
    levels.max_element_bytes = bulk_bytes;
    levels.needs = COLLTOOL_TAKES_PACKER;
    levels.estimate = estimate<C, Method::levels>;
    levels.limits.max_ranks = most_ranks;
  }

  template <typename ShortPattern, typename Pattern, colltool_collective C>
  void add_copying() {
    add_eager<ShortPattern, C>();
    colltool_algorithm& measured =
        add(C, "measured", "pipeline or single_copy, whichever the ranks have found faster",
            measured_kernel<Pattern, C>);
    measured.parameters = pipeline_parameters;
    measured.needs = COLLTOOL_NEEDS_SINGLE_COPY | COLLTOOL_TAKES_PACKER;
    measured.suits = {.min_bytes = least_measured_bytes};
    measured.estimate = estimate<C, Method::measured>;
    add_pipeline<Pattern, C>();
    add(C, "single_copy", "straight between the ranks' own buffers", single_copy_kernel<Pattern, C>).needs =
        COLLTOOL_NEEDS_SINGLE_COPY;
  }

  template <colltool_collective C>
  void add_reduction() {
    add_eager<ShortPosting, C>();
    // Two ranks move as many bytes either way, but slices halve the work of a slow operation.
    add_pipeline<Posting, C>().suits = {.max_bytes = C == COLLTOOL_ALLREDUCE ? (32 << 10) - 1 : 0};
    add_pipeline<Sliced, C>("sliced", "each rank reduces one slice of every chunk");
    add_levels<Levels, C>();
  }

  template <colltool_collective C>
  void add_scan() {
    add_eager<ShortPosting, C>();
    add_pipeline<Chain, C>("pipeline", "each rank extends the prefix of the one before it, chunk by chunk");
    add_levels<LevelScan, C>();
  }

  std::deque<colltool_algorithm> algorithms_;
  std::vector<const colltool_algorithm*> list_;
};

Catalogue::Catalogue() {
  colltool_algorithm& flat =
      add(COLLTOOL_BARRIER, "dissemination", "one counter for each rank", barrier_kernel);
  flat.parameters = radix_parameters;
  flat.estimate = estimate<COLLTOOL_BARRIER, Method::flat>;
  colltool_algorithm& tree =
      add(COLLTOOL_BARRIER, "tree", "counters along the machine's levels", level_barrier_kernel);
  tree.parameters = tree_parameters;
  tree.estimate = estimate<COLLTOOL_BARRIER, Method::tree>;

  add_reduction<COLLTOOL_ALLREDUCE>();
  add_reduction<COLLTOOL_REDUCE>();
  add_scan<COLLTOOL_SCAN>();
  add_scan<COLLTOOL_EXSCAN>();

  add_copying<ShortPosting, Posting, COLLTOOL_BCAST>();
  add_copying<ShortExchange, Exchange, COLLTOOL_GATHER>();
  add_copying<ShortExchange, Exchange, COLLTOOL_SCATTER>();
  add_copying<ShortPosting, Posting, COLLTOOL_ALLGATHER>();
  add_copying<ShortExchange, Exchange, COLLTOOL_ALLTOALL>();

  add_eager<Posting, COLLTOOL_ALLGATHERV>();
  add_pipeline<Posting, COLLTOOL_ALLGATHERV>();
  add_eager<ShortExchange, COLLTOOL_REDUCE_SCATTER_BLOCK>();
  add_pipeline<Exchange, COLLTOOL_REDUCE_SCATTER_BLOCK>();
  add_eager<Exchange, COLLTOOL_REDUCE_SCATTER>();
  add_pipeline<Exchange, COLLTOOL_REDUCE_SCATTER>();

  add_levels<Levels, COLLTOOL_BCAST>();
  add_levels<Levels, COLLTOOL_GATHER>();
  add_levels<Levels, COLLTOOL_SCATTER>();
  add_levels<Levels, COLLTOOL_ALLGATHER>();
  add_levels<Levels, COLLTOOL_ALLGATHERV>();
  add_levels<Levels, COLLTOOL_REDUCE_SCATTER_BLOCK>();
  add_levels<Levels, COLLTOOL_REDUCE_SCATTER>();
  add_levels<LevelAlltoall, COLLTOOL_ALLTOALL>(LevelAlltoall::most_ranks_for(eager_bytes),
                                               LevelAlltoall::most_ranks_for(bulk_bytes));

  add_pipeline<Exchange, COLLTOOL_GATHERV>();
  add_pipeline<Exchange, COLLTOOL_SCATTERV>();
  add_pipeline<Exchange, COLLTOOL_ALLTOALLV>();
  add_pipeline<Exchange, COLLTOOL_ALLTOALLW>();
  add_pipeline<HaloPosting, COLLTOOL_NEIGHBOR_ALLGATHER>().limits = {};
  add_pipeline<HaloPosting, COLLTOOL_NEIGHBOR_ALLGATHERV>().limits = {};
  add_pipeline<Halo, COLLTOOL_NEIGHBOR_ALLTOALL>().limits = {};
  add_pipeline<Halo, COLLTOOL_NEIGHBOR_ALLTOALLV>().limits = {};
  add_pipeline<Halo, COLLTOOL_NEIGHBOR_ALLTOALLW>().limits = {};

  for (int id = 0; id <= COLLTOOL_SCATTERV; ++id) {
    add(static_cast<colltool_collective>(id), "self", "a local copy", self_kernel).limits = {.max_ranks = 1};
  }
  list_.push_back(nullptr);
}

}  // namespace
}  // namespace shm

const colltool_plugin* colltool_plugin_v1() {
  static const auto& catalogue = *new shm::Catalogue;  // Exit handlers may still run collectives.
  static const colltool_component component{
      sizeof component,
      "shm",
      "shared memory and single copy within a node",
      catalogue.list(),
      [](const colltool_team* team) -> void* { return new (std::nothrow) shm::TeamState(*team); },
      [](void* state) { delete &shm::TeamState::at(state); }};
  static const colltool_component* const components[] = {&component, nullptr};
  static const colltool_plugin plugin{sizeof plugin,
                                      COLLTOOL_PLUGIN_ABI,
                                      "shm",
                                      "1",
                                      [](const colltool_host* host) -> const char* {
                                        shm::set_host(host);
                                        return nullptr;
                                      },
                                      components};
  return &plugin;
}
