#include "team/binding_cache.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace colltool::team {
namespace {

auto scalars_of(const colltool_call& call) {
  return std::tie(call.bytes, call.root, call.collective, call.in_place, call.commutative,
                  call.element_bytes);
}

std::span<const colltool_block> listed(const colltool_block* blocks, int ranks) {
  return {blocks, static_cast<size_t>(blocks != nullptr ? ranks : 0)};
}

bool are_same_blocks(std::span<const colltool_block> a, std::span<const colltool_block> b) {
  return std::ranges::equal(
      a, b, [](colltool_block x, colltool_block y) { return x.offset == y.offset && x.bytes == y.bytes; });
}

}  // namespace

const SharedBinding* BindingCache::find(const colltool_call& call, Circumstances circumstances, int ranks) {
  // From the latest hit on, since programs repeat a call or a cycle of calls.
  for (size_t left = entries_.size(); left > 0; --left, ++latest_) {
    if (latest_ >= entries_.size()) latest_ = 0;
    Entry& entry = entries_[latest_];
    if (scalars_of(entry.call) != scalars_of(call) || entry.circumstances != circumstances ||
        !are_same_blocks(entry.send_blocks, listed(call.send_blocks, ranks)) ||
        !are_same_blocks(entry.recv_blocks, listed(call.recv_blocks, ranks))) {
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
  const auto sent = listed(call.send_blocks, ranks), received = listed(call.recv_blocks, ranks);
  entry = {call,
           circumstances,
           ++uses_,
           {sent.begin(), sent.end()},
           {received.begin(), received.end()},
           std::move(binding)};
  return entry.binding;
}

}  // namespace colltool::team
