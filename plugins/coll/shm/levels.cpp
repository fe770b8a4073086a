#include "levels.hpp"

#include <bit>
#include <numeric>

namespace shm {
namespace {

bool collects_blocks(colltool_collective c) {
  return c == COLLTOOL_GATHER || c == COLLTOOL_ALLGATHER || c == COLLTOOL_ALLGATHERV;
}
bool reduces_blocks(colltool_collective c) {
  return c == COLLTOOL_REDUCE_SCATTER || c == COLLTOOL_REDUCE_SCATTER_BLOCK;
}

}  // namespace

// A reduction wants a chunk for each member of a group, and a copy only enough to keep the stages busy.
uint64_t level_chunk_bytes(uint64_t total, bool reduces, bool is_oversubscribed) {
  if (is_oversubscribed) return bulk_bytes;
  return std::clamp<uint64_t>(std::bit_ceil((total + usual_radix - 1) / usual_radix), reduces ? 256 : 2048,
                              bulk_bytes);
}

bool Levels::begin(Run& run) {
  const colltool_call& call = run.call();
  const colltool_collective c = collective_ = call.collective;
  scatters_result_ = c == COLLTOOL_REDUCE || reduces_blocks(c);
  reduces_ = scatters_result_ || c == COLLTOOL_ALLREDUCE;
  block_bytes_ = label_ = call.bytes;
  starts_.clear();
  if (c == COLLTOOL_ALLGATHERV || c == COLLTOOL_REDUCE_SCATTER) {
    if (!reduces_ && call.bytes != call.recv_blocks[run.rank].bytes) return false;
    starts_.push_back(label_ = 0);
    for (int index = 0; index < run.ranks; ++index) {
      const uint64_t bytes =
          (reduces_ ? call.send_blocks[index] : call.recv_blocks[groups_->rank_at(index)]).bytes;
      starts_.push_back(starts_.back() + bytes);
      label_ = (label_ + bytes) * 0x9e3779b97f4a7c15 + 1;
    }
  }
  const bool has_blocks = collects_blocks(c) || reduces_blocks(c) || c == COLLTOOL_SCATTER;
  total_ = has_blocks ? start_of(run.ranks) : call.bytes;
  run.cut_into(wanted_chunk_bytes_ != 0 ? wanted_chunk_bytes_
                                        : level_chunk_bytes(total_, reduces_, run.team.oversubscribed != 0));
  label_ ^= run.chunk_bytes << Run::label_size_bits;
  chunks_ = run.chunks_in(total_);
  first_open_ = next_open_ = 0;
  return true;
}

int Levels::block_at(uint64_t offset) const {
  if (starts_.empty()) return static_cast<int>(offset / block_bytes_);
  return static_cast<int>(std::ranges::upper_bound(starts_, offset) - starts_.begin()) - 1;
}

void Levels::open(const Run& run, Task& task, uint64_t chunk) const {
  task.stage = Task::Stage::claim;
  task.span = {chunk * run.chunk_bytes, std::min(total_, (chunk + 1) * run.chunk_bytes)};
  task.up = level_positions + 2 * chunk;
  task.next = 0;
  task.has_operand = false;

  const int last = groups_->stages() - 1;
  const bool has_two_halves = groups_->own(last).members == 2;
  const bool all_gather = collective_ == COLLTOOL_ALLGATHER || collective_ == COLLTOOL_ALLGATHERV;
  task.route.find({.groups = groups_,
                   .turn = chunk,
                   .anchor = all_gather ? block_at(task.span.begin) : groups_->place_of(run.call().root),
                   // A reduce's result should arise on the root's side.
                   .first_pinned = !reduces_                                                      ? 0
                                   : collective_ == COLLTOOL_REDUCE && has_two_halves && last > 0 ? last
                                                                                                  : last + 1,
                   // That saves a hop, where it moves no more data or hardly any.
                   .is_headless = collective_ == COLLTOOL_ALLREDUCE &&
                                  (has_two_halves || (last > 0 && total_ <= line_payload_bytes))},
                  run.rank);
}

Levels::Span Levels::sent_up(const Task& task, const Route::Branch& branch) const {
  if (reduces_) return task.span;
  return collects_blocks(collective_) ? task.span & Span{start_of(branch.begin), start_of(branch.end)}
                                      : Span{};
}

Levels::Span Levels::sent_down(const Task& task, const Route::Branch& branch) const {
  return collective_ == COLLTOOL_SCATTER ? task.span & Span{start_of(branch.begin), start_of(branch.end)}
                                         : task.span;
}

// The part of the chunk that belongs in this rank's result.
Levels::Span Levels::wanted(const Run& run, const Task& task) const {
  const bool is_root = run.rank == run.call().root;
  if (collective_ == COLLTOOL_SCATTER && is_root && run.call().in_place != 0) return {};
  if (collective_ == COLLTOOL_SCATTER || reduces_blocks(collective_)) {
    const int block = reduces_ ? run.rank : groups_->place_of(run.rank);
    return task.span & Span{start_of(block), start_of(block + 1)};
  }
  const bool is_for_root = collective_ == COLLTOOL_GATHER || collective_ == COLLTOOL_REDUCE;
  return (collective_ == COLLTOOL_BCAST ? is_root : is_for_root && !is_root) ? Span{} : task.span;
}

// Calls copy(offset in the buffer of all blocks, offset in the span, bytes) for each block that the span
// touches.
template <typename Copy>
void Levels::for_blocks(const Run& run, Span span, Copy copy) const {
  for (int place = block_at(span.begin); place < run.ranks && start_of(place) < span.end;) {
    const int first = place, rank = groups_->rank_at(first);
    ++place;
    while (starts_.empty() && place < run.ranks && start_of(place) < span.end &&
           groups_->rank_at(place) == rank + place - first)
      ++place;
    const Span part = span & Span{start_of(first), start_of(place)};
    const auto block =
        starts_.empty() ? static_cast<int64_t>(rank * block_bytes_) : run.call().recv_blocks[rank].offset;
    if (part.bytes() != 0)
      copy(block + static_cast<int64_t>(part.begin - start_of(first)), part.begin - span.begin, part.bytes());
  }
}

void Levels::deliver(Run& run, Span span, const std::byte* from) const {
  if (span.bytes() == 0) return;
  if (collects_blocks(collective_)) {
    return for_blocks(run, span, [&](int64_t offset, uint64_t at, uint64_t bytes) {
      run.into_result(offset, from + at, bytes);
    });
  }
  const uint64_t origin = collective_ == COLLTOOL_SCATTER ? start_of(groups_->place_of(run.rank))
                          : reduces_blocks(collective_)   ? start_of(run.rank)
                                                          : 0;
  run.into_result(static_cast<int64_t>(span.begin - origin), from, span.bytes());
}

// Takes the slot in which this rank's branch builds its part of the chunk, and puts in what it has itself.
colltool_progress Levels::claim(Run& run, Task& task) {
  const Route& route = task.route;
  const bool is_top = route.parent.rank < 0 && route.peers.empty();
  const Span part = is_top ? task.span : sent_up(task, route.own);
  if (part.bytes() == 0) {
    task.stage = Task::Stage::descend;
    return COLLTOOL_MOVED;
  }
  task.claim = run.ring.try_claim(task.up + (is_top ? 1 : 0), part.bytes());
  if (task.claim.slot == nullptr) return COLLTOOL_WAITING;
  std::byte* to = task.claim.payload;
  const bool is_in_recv = collective_ == COLLTOOL_BCAST || run.call().in_place != 0;
  if (collective_ == COLLTOOL_SCATTER) {
    for_blocks(run, part, [&](int64_t offset, uint64_t at, uint64_t bytes) {
      run.into_slot(to + at, false, offset, bytes);
    });
  } else if (collects_blocks(collective_)) {
    const int place = groups_->place_of(run.rank);
    const Span own = part & Span{start_of(place), start_of(place + 1)};
    const auto copy = [&](int64_t offset, uint64_t /*at*/, uint64_t bytes) {
      run.into_slot(to + (own.begin - part.begin), is_in_recv,
                    is_in_recv ? offset : static_cast<int64_t>(own.begin - start_of(place)), bytes);
    };
    if (own.bytes() != 0) for_blocks(run, own, copy);
  } else if (!reduces_ || route.children.empty() || run.input() == nullptr) {
    task.has_operand = true;
    const auto copy = [&](Span span) {
      if (span.bytes() != 0)
        run.into_slot(to + (span.begin - part.begin), is_in_recv, static_cast<int64_t>(span.begin),
                      span.bytes());
    };
    if (collective_ != COLLTOOL_REDUCE_SCATTER || run.send() != nullptr) {
      copy(part);
    } else {  // A packer takes one uneven block at a time.
      for (int block = block_at(part.begin); block < run.ranks; ++block)
        copy(part & Span{start_of(block), start_of(block + 1)});
    }
  }
  task.stage = Task::Stage::collect;
  return COLLTOOL_MOVED;
}

colltool_progress Levels::collect(Run& run, Task& task) {
  const Route& route = task.route;
  std::byte* to = task.claim.payload;
  for (; task.next < route.children.size(); ++task.next) {
    const Route::Branch& child = route.children[task.next];
    const Span part = sent_up(task, child);
    if (part.bytes() == 0) continue;
    const auto [progress, from] = run.ring.try_receive(child.rank, task.up, part.bytes(), label_);
    if (progress != COLLTOOL_DONE) return progress;
    if (!reduces_) {
      copy_bytes(to + (part.begin - sent_up(task, route.own).begin), from, part.bytes());
      continue;
    }
    const std::byte* so_far = task.has_operand ? to : run.input() + part.begin;
    child.begin < groups_->place_of(run.rank) ? run.reduce(to, from, so_far, part.bytes())
                                              : run.reduce(to, so_far, from, part.bytes());
    task.has_operand = true;
  }
  task.next = 0;
  if (!route.peers.empty()) {
    run.ring.publish(task.claim, label_, route.peers);
    task.stage = Task::Stage::meet;
  } else if (route.parent.rank >= 0) {
    run.ring.publish(task.claim, label_, route.parent.rank);
    task.stage = Task::Stage::descend;
  } else {
    hand_down(run, task, task.claim);
  }
  return COLLTOOL_MOVED;
}

// Each of the peers combines all their parts, in the same order.
colltool_progress Levels::meet(Run& run, Task& task) {
  const std::vector<int>& peers = task.route.peers;
  const size_t bytes = task.span.bytes();
  const Ring::Claim result = run.ring.try_claim(task.up + 1, bytes);
  if (result.slot == nullptr) return COLLTOOL_WAITING;
  for (task.next = std::max<size_t>(task.next, 1); task.next < peers.size(); ++task.next) {
    const Ring::Arrival left = task.next == 1 ? run.ring.try_receive(peers[0], task.up, bytes, label_)
                                              : Ring::Arrival{COLLTOOL_DONE, result.payload};
    const Ring::Arrival right = run.ring.try_receive(peers[task.next], task.up, bytes, label_);
    if (left.progress != COLLTOOL_DONE) return left.progress;
    if (right.progress != COLLTOOL_DONE) return right.progress;
    run.reduce(result.payload, left.payload, right.payload, bytes);
  }
  hand_down(run, task, result);
  return COLLTOOL_MOVED;
}

// For the whole chunk, at the top.
void Levels::hand_down(Run& run, Task& task, const Ring::Claim& claim) {
  if (reduces_blocks(collective_)) {
    const int first = block_at(task.span.begin);
    readers_.resize(block_at(task.span.end - 1) + 1 - first);
    std::iota(readers_.begin(), readers_.end(), first);
    run.ring.publish(claim, label_, readers_);
  } else if (collective_ != COLLTOOL_REDUCE && collective_ != COLLTOOL_GATHER) {
    run.ring.publish(claim, label_, task.route.child_ranks);
  } else if (run.rank != run.call().root) {
    run.ring.publish(claim, label_, run.call().root);
  }
  const Span own = wanted(run, task);
  if (own.bytes() != 0) deliver(run, own, claim.payload + (own.begin - task.span.begin));
  task.stage = Task::Stage::done;
}

colltool_progress Levels::descend(Run& run, Task& task) {
  const Route& route = task.route;
  const Span own = wanted(run, task);
  const bool may_relay = !scatters_result_ && collective_ != COLLTOOL_GATHER && !route.children.empty();
  const Span relayed = may_relay ? sent_down(task, route.own) : Span{};
  if (own.bytes() != 0 || relayed.bytes() != 0) {
    const Span given = sent_down(task, route.parent);
    const auto [progress, from] = run.ring.try_receive(
        scatters_result_ ? route.top_head() : route.parent.rank, task.up + 1, given.bytes(), label_);
    if (progress != COLLTOOL_DONE) return progress;
    if (relayed.bytes() != 0) {
      const Ring::Claim claim = run.ring.try_claim(task.up + 1, relayed.bytes());
      if (claim.slot == nullptr) return COLLTOOL_WAITING;
      run.copier.into_slot(claim.payload, from + (relayed.begin - given.begin), relayed.bytes());
      run.ring.publish(claim, label_, route.child_ranks);
    }
    if (own.bytes() != 0) deliver(run, own, from + (own.begin - given.begin));
  }
  task.stage = Task::Stage::done;
  return COLLTOOL_MOVED;
}

colltool_progress Levels::step(Run& run, Task& task) {
  colltool_progress result = COLLTOOL_WAITING;
  while (task.stage != Task::Stage::done) {
    const colltool_progress progress = task.stage == Task::Stage::claim     ? claim(run, task)
                                       : task.stage == Task::Stage::collect ? collect(run, task)
                                       : task.stage == Task::Stage::meet    ? meet(run, task)
                                                                            : descend(run, task);
    if (progress != COLLTOOL_MOVED) return progress == COLLTOOL_FAILED ? progress : result;
    result = progress;
  }
  return result;
}

colltool_progress Levels::advance_window(Run& run) {
  bool moved = false;
  const uint64_t end = std::min(first_open_ + window, chunks_);
  for (uint64_t chunk = first_open_; chunk < end; ++chunk) {
    Task& task = tasks_[chunk % window];
    if (chunk == next_open_) open(run, task, next_open_++);
    const colltool_progress progress = step(run, task);
    if (progress == COLLTOOL_FAILED) return progress;
    moved |= progress == COLLTOOL_MOVED;
  }
  const uint64_t before = first_open_;
  while (first_open_ < end && tasks_[first_open_ % window].stage == Task::Stage::done) ++first_open_;
  if (first_open_ == chunks_) {
    if (collective_ == COLLTOOL_ALLREDUCE || collective_ == COLLTOOL_ALLGATHER) run.ring.note_all_entered();
    return COLLTOOL_DONE;
  }
  if (first_open_ != before) run.ring.acknowledge(level_positions + 2 * first_open_);
  return moved ? COLLTOOL_MOVED : COLLTOOL_WAITING;
}

}  // namespace shm
