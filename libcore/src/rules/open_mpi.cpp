#include "rules/open_mpi.hpp"

#include "base/text.hpp"

namespace colltool::rules {
namespace {

struct TunedList {
  const char* names;  // from id 1
  size_t in_4_1;      // how many of them that release has
  size_t in_5_0;
};

constexpr std::array<TunedList, collective_count> tuned_lists = {{
    {"linear bruck recursive_doubling ring neighbor two_proc sparbit direct-messaging", 6, 7},
    {"default bruck ring neighbor two_proc sparbit", 5, 6},
    {"basic_linear nonoverlapping recursive_doubling ring segmented_ring rabenseifner allgather_reduce", 6,
     6},
    {"linear pairwise modified_bruck linear_sync two_proc", 5, 5},
    {"basic_linear pairwise", 2, 2},
    {"", 0, 0},
    {"linear double_ring recursive_doubling bruck two_proc tree", 6, 6},
    {"basic_linear chain pipeline split_binary_tree binary_tree binomial knomial scatter_allgather "
     "scatter_allgather_ring",
     9, 9},
    {"linear recursive_doubling", 2, 2},
    {"basic_linear binomial linear_sync", 3, 3},
    {"", 0, 0},
    {"linear chain pipeline binary binomial in-order_binary rabenseifner knomial", 7, 7},
    {"non-overlapping recursive_halving ring butterfly", 4, 4},
    {"basic_linear recursive_doubling recursive_halving butterfly", 4, 4},
    {"linear recursive_doubling", 2, 2},
    {"basic_linear binomial linear_nb", 3, 3},
    {"", 0, 0},
    // It has none for the neighborhood collectives.
}};

}  // namespace

const std::vector<std::string>& open_mpi_collectives() {
  static const std::vector<std::string> names = collective_names();
  return names;
}

std::optional<int> find_open_mpi_collective(std::string_view word) {
  const std::vector<std::string>& names = open_mpi_collectives();
  for (int id = 0; id < collective_count; ++id) {
    const bool takes_suffix = (names[id].back() == 'v' || names[id].back() == 'w') && id != COLLTOOL_SCATTERV;
    if (takes_suffix ? word.starts_with(names[id]) : word == names[id]) return id;
  }
  return std::nullopt;
}

std::string_view title_of(Target target) {
  constexpr std::array<std::string_view, 6> titles = {"colltool",   "Open MPI 4.1", "Open MPI 5.0",
                                                      "Open MPI 6", "MPICH 4.0",    "MPICH 5.0"};
  return titles[static_cast<size_t>(target)];
}

bool reads_format(Target target, Format format) {
  if (is_mpich(target) || format == Format::mpich_json)
    return is_mpich(target) && format == Format::mpich_json;
  if (format == Format::yaml) return target == Target::colltool;
  return format != Format::tuned_json || target == Target::colltool || target == Target::ompi_6;
}

bool han_serves(Target target, Collective collective) {
  switch (collective) {
    case COLLTOOL_ALLGATHER:
    case COLLTOOL_ALLGATHERV:
    case COLLTOOL_ALLREDUCE:
    case COLLTOOL_BARRIER:
    case COLLTOOL_BCAST:
    case COLLTOOL_GATHER:
    case COLLTOOL_REDUCE:
    case COLLTOOL_SCATTER: return true;
    case COLLTOOL_ALLTOALL:
    case COLLTOOL_ALLTOALLV:
    case COLLTOOL_GATHERV:
    case COLLTOOL_SCATTERV: return target == Target::ompi_6 || target == Target::colltool;
    default: return target == Target::colltool;
  }
}

std::vector<std::string> han_algorithms(Target target, int collective) {
  if (!han_serves(target, static_cast<Collective>(collective))) return {"default"};
  switch (collective) {
    case COLLTOOL_ALLGATHER:
    case COLLTOOL_BCAST:
    case COLLTOOL_GATHER:
    case COLLTOOL_SCATTER: return {"default", "intra", "simple"};
    case COLLTOOL_ALLREDUCE:
    case COLLTOOL_REDUCE: return {"default", "intra", "simple", "reproducible"};
    case COLLTOOL_BARRIER: return {"default", "simple"};
    case COLLTOOL_GATHERV:
    case COLLTOOL_SCATTERV: return {"default", "intra"};
    case COLLTOOL_ALLTOALL:
    case COLLTOOL_ALLTOALLV: return {"default", "smsc"};
    default: return {"default"};
  }
}

std::vector<std::string> tuned_algorithms(Target target, int collective) {
  if (tuned_lists[collective].in_4_1 == 0) return {};
  const TunedList& list = tuned_lists[collective];
  std::vector<std::string> names = split(std::string("ignore ") + list.names, ' ');
  if (target == Target::ompi_4_1) names.resize(list.in_4_1 + 1);
  if (target == Target::ompi_5_0) names.resize(list.in_5_0 + 1);
  return names;
}

std::vector<std::string> open_mpi_algorithms(Target target, std::string_view component, int collective) {
  if (component == "han") return han_algorithms(target, collective);
  if (component == "tuned") return tuned_algorithms(target, collective);
  return {};
}

Choice tuned_choice(Collective collective, int64_t algorithm, const std::array<int64_t, 3>& columns) {
  static const auto names = [] {
    std::array<std::vector<std::string>, collective_count> lists;
    for (Collective each : all_collectives) lists[each] = tuned_algorithms(Target::ompi_6, each);
    return lists;
  }();
  if (algorithm == 0) return {};
  const bool is_known = static_cast<uint64_t>(algorithm) < names[collective].size();
  Choice choice{"tuned", is_known ? names[collective][algorithm] : std::to_string(algorithm)};
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] != 0) choice.parameters.emplace_back(tuned_columns[i], columns[i]);
  }
  return choice;
}

bool takes_fan_out(Collective collective, std::string_view algorithm) {
  return (collective == COLLTOOL_REDUCE && algorithm == "knomial") ||
         (collective == COLLTOOL_ALLGATHER && algorithm == "bruck");
}

int64_t parameter_of(const Choice& choice, std::string_view name) {
  for (const auto& [key, value] : choice.parameters) {
    if (key == name) return value;
  }
  return 0;
}

TunedSize tuned_size(Collective collective) {
  switch (collective) {
    case COLLTOOL_ALLGATHER:
    case COLLTOOL_ALLTOALL:
    case COLLTOOL_GATHER:
    case COLLTOOL_SCATTER:
    case COLLTOOL_REDUCE_SCATTER:
    case COLLTOOL_REDUCE_SCATTER_BLOCK: return TunedSize::times_ranks;
    case COLLTOOL_SCAN:
    case COLLTOOL_EXSCAN: return TunedSize::ranks_times_type;
    default: return TunedSize::same;
  }
}

Rule with_own_sizes(Rule rule) {
  const TunedSize size = tuned_size(rule.when.collective);
  if (size == TunedSize::same) return rule;
  rule.total_bytes = std::exchange(rule.bytes, {});
  if (size == TunedSize::ranks_times_type) {
    constexpr uint64_t type_bytes = 8;
    rule.when.ranks = rule.when.ranks & rule.bytes_for(type_bytes);
    rule.total_bytes = {};
    rule.dead |= (rule.when.ranks & Range{1, unbounded}).empty();
  }
  return rule;
}

std::string_view size_meaning(Format format, Collective collective) {
  if (!has_message_size(collective)) return "always 0";
  if (is_tuned(format)) {
    if (collective == COLLTOOL_ALLGATHERV) return "the mean block (colltool takes the largest)";
    if (collective == COLLTOOL_REDUCE_SCATTER)
      return "all blocks together (colltool takes ranks x the largest)";
    if (tuned_size(collective) == TunedSize::times_ranks) return "ranks x one rank's block";
    if (tuned_size(collective) == TunedSize::ranks_times_type) {
      return "ranks x type size, whatever the count (colltool takes a type of 8 bytes)";
    }
  }
  if (is_irregular(collective)) return "the largest block";
  return tuned_size(collective) == TunedSize::times_ranks ? "one rank's block" : "count x type size";
}

std::string_view ranks_meaning(Level level) {
  constexpr std::array<std::string_view, 3> meanings = {"the ranks on the node", "the number of nodes",
                                                        "all ranks of the communicator"};
  return meanings[static_cast<size_t>(level)];
}

}  // namespace colltool::rules
