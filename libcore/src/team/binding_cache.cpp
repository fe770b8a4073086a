#include "team/binding_cache.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "base/collective.hpp"

namespace colltool::team {
namespace {

auto scalars_of(const colltool_call& call) {
  return std::tie(call.bytes, call.root, call.collective, call.in_place, call.commutative,
                  call.element_bytes);
}

bool are_same_blocks(std::span<const colltool_block> a, std::span<const colltool_block> b) {
  return std::ranges::equal(
      a, b, [](colltool_block x, colltool_block y) { return x.offset == y.offset && x.bytes == y.bytes; });
}

// For a call with as many blocks as `known` has ranks.
bool are_same_neighbors(const plan::Neighbors& known, const colltool_neighbors* given) {
  return given == nullptr || (std::equal(known.targets().begin(), known.targets().end(), given->targets) &&
                              std::equal(known.sources().begin(), known.sources().end(), given->sources));
}

}  // namespace

const SharedBinding* BindingCache::find(const colltool_call& call, Circumstances circumstances, int ranks) {
  // From the latest hit on, since programs repeat a call or a cycle of calls.
  for (size_t left = entries_.size(); left > 0; --left, ++latest_) {
    if (latest_ >= entries_.size()) latest_ = 0;
    Entry& entry = entries_[latest_];
    if (scalars_of(entry.call) != scalars_of(call) || entry.circumstances != circumstances) continue;
    if (is_irregular(call.collective) && (!are_same_blocks(entry.send_blocks, sent_blocks(call, ranks)) ||
                                          !are_same_blocks(entry.recv_blocks, received_blocks(call, ranks)) ||
                                          !are_same_neighbors(entry.neighbors, call.neighbors))) {
      continue;
    }
    entry.last_use = ++uses_;
    return &entry.binding;
  }
  return nullptr;
}

const SharedBinding& BindingCache::add(const colltool_call& call, Circumstances circumstances, int ranks,
                                       SharedBinding binding) {
  Entry& entry = entries_.size() < capacity ? entries_.emplace_back()
                                            : *std::ranges::min_element(entries_, {}, &Entry::last_use);
  const auto sent = sent_blocks(call, ranks), received = received_blocks(call, ranks);
  entry = {call,
           circumstances,
           ++uses_,
           {sent.begin(), sent.end()},
           {received.begin(), received.end()},
           call.neighbors != nullptr ? plan::Neighbors(*call.neighbors) : plan::Neighbors(),
           std::move(binding)};
  return entry.binding;
}

}  // namespace colltool::team
