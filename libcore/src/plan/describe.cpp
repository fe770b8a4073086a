#include "plan/describe.hpp"

#include <fmt/format.h>

#include "base/collective.hpp"
#include "plan/footprint.hpp"

namespace colltool::plan {
namespace {

std::string describe_collective(const Plan& plan, const Step& step) {
  const SubgroupCall& call = plan.subgroup_calls[step.peer];
  std::string text = fmt::format("{} on group {}", name_of(call.collective), call.group);
  if (call.collective == COLLTOOL_BARRIER) return text;
  if (has_root(call.collective))
    text += fmt::format(", root rank {}", plan.groups[call.group].members[call.root]);
  text += fmt::format(", {} B", step.bytes);
  std::vector<Region> regions;
  list_regions(plan, step, regions);
  const bool uses_recv_only =
      call.in_place && call.collective != COLLTOOL_SCATTER && call.collective != COLLTOOL_SCATTERV;
  if (uses_recv_only || call.collective == COLLTOOL_BCAST) return text + " in " + describe(step.to);
  if (!regions.empty() && !regions.front().writes) text += " from " + describe(step.from);
  if (!regions.empty() && regions.back().writes) text += " into " + describe(step.to);
  return text;
}

}  // namespace

std::string_view kind_name(StepKind kind) {
  constexpr std::string_view names[] = {"send", "recv", "reduce", "copy", "fence", "collective"};
  return names[static_cast<int>(kind)];
}

std::string_view buffer_name(colltool_buffer buffer) {
  constexpr std::string_view names[] = {"send", "recv", "scratch", "segment_scratch"};
  return names[buffer];
}

std::string describe(colltool_place place) {
  return fmt::format("{}{:+}", buffer_name(place.buffer), place.offset);
}

std::string describe_briefly(const Step& step) {
  if (step.kind == StepKind::send) return fmt::format("send {} B to rank {}", step.bytes, step.peer);
  if (step.kind == StepKind::recv) return fmt::format("receive {} B from rank {}", step.bytes, step.peer);
  return step.kind == StepKind::fence ? "fence" : fmt::format("{} {} B", kind_name(step.kind), step.bytes);
}

std::string describe(const Plan& plan, const Step& step) {
  if (step.bytes == 0 && step.kind != StepKind::collective) return describe_briefly(step);
  switch (step.kind) {
    case StepKind::send:
      return fmt::format("send {} B from {} to rank {}", step.bytes, describe(step.from), step.peer);
    case StepKind::recv:
      return fmt::format("receive {} B from rank {} into {}", step.bytes, step.peer, describe(step.to));
    case StepKind::reduce:
      return fmt::format("reduce {} B: {} = {} op {}", step.bytes, describe(step.to), describe(step.from),
                         describe(step.right));
    case StepKind::copy:
      if (step.pieces > 1) {
        return fmt::format("copy {} times {} B from {} (every {}) to {} (every {})", step.pieces,
                           step.bytes / step.pieces, describe(step.from), step.from_stride, describe(step.to),
                           step.to_stride);
      }
      return fmt::format("copy {} B from {} to {}", step.bytes, describe(step.from), describe(step.to));
    case StepKind::collective: return describe_collective(plan, step);
    default: return describe_briefly(step);
  }
}

}  // namespace colltool::plan
