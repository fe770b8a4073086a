#include "team/plan_cache.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace colltool::team {
namespace {

auto scalars_of(const colltool_call& call) {
  return std::tie(call.bytes, call.root, call.in_place, call.commutative, call.element_bytes);
}

bool are_same_blocks(std::span<const colltool_block> a, std::span<const colltool_block> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](colltool_block x, colltool_block y) {
    return x.offset == y.offset && x.bytes == y.bytes;
  });
}

}  // namespace

std::shared_ptr<const plan::Plan> PlanCache::find_or_make(const Candidate& candidate,
                                                          const colltool_shape& shape,
                                                          const colltool_call& call) {
  const std::span send_blocks(call.send_blocks, call.send_blocks != nullptr ? shape.ranks : 0);
  const std::span recv_blocks(call.recv_blocks, call.recv_blocks != nullptr ? shape.ranks : 0);
  for (Entry& entry : entries_) {
    if (entry.candidate != &candidate || scalars_of(entry.call) != scalars_of(call) ||
        !are_same_blocks(entry.send_blocks, send_blocks) ||
        !are_same_blocks(entry.recv_blocks, recv_blocks)) {
      continue;
    }
    entry.last_use = ++uses_;
    return entry.plan;
  }
  auto made = std::make_shared<const plan::Plan>(
      plan::make_plan(candidate.algorithm->plan, shape, call, candidate.parameters.data()));
  const auto is_older = [](const Entry& a, const Entry& b) { return a.last_use < b.last_use; };
  Entry& entry = entries_.size() < capacity ? entries_.emplace_back()
                                            : *std::min_element(entries_.begin(), entries_.end(), is_older);
  entry = {
      &candidate, call,   {send_blocks.begin(), send_blocks.end()}, {recv_blocks.begin(), recv_blocks.end()},
      made,       ++uses_};
  return made;
}

}  // namespace colltool::team
