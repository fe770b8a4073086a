#include "base/collective.hpp"

namespace colltool {
namespace {

constexpr std::array<std::string_view, collective_count> names_by_id = {
    "allgather", "allgatherv", "allreduce", "alltoall", "alltoallv", "alltoallw",      "barrier",
    "bcast",     "exscan",     "gather",    "gatherv",  "reduce",    "reduce_scatter", "reduce_scatter_block",
    "scan",      "scatter",    "scatterv"};

}  // namespace

std::string_view name_of(Collective collective) { return names_by_id.at(collective); }

std::optional<Collective> find_collective(std::string_view name) {
  for (Collective collective : all_collectives) {
    if (name_of(collective) == name) return collective;
  }
  return std::nullopt;
}

std::string call_name(Collective collective, Form form) {
  return std::string(form == Form::nonblocking ? "i" : "")
      .append(name_of(collective))
      .append(form == Form::persistent ? "_init" : "");
}

std::vector<std::string> collective_names() { return {names_by_id.begin(), names_by_id.end()}; }

}  // namespace colltool
