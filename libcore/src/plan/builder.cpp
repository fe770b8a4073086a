#include "plan/builder.hpp"

#include <fmt/format.h>

#include "base/collective.hpp"
#include "base/error.hpp"
#include "plan/describe.hpp"

namespace colltool::plan {
namespace {

// Far beyond any memory, and small enough that sums of offsets and sizes cannot overflow.
constexpr uint64_t most_bytes = uint64_t{1} << 60;
constexpr int32_t widest_window = 1024;
constexpr int32_t last_channel = 5;
constexpr uint64_t scratch_alignment = 64;

void require(bool condition, const char* otherwise) {
  if (!condition) throw Error(otherwise);
}

void check_place(colltool_place place, uint64_t bytes) {
  constexpr auto farthest = static_cast<int64_t>(most_bytes);
  require(static_cast<unsigned>(place.buffer) < buffer_count, "a place names no buffer");
  require(bytes <= most_bytes && place.offset <= farthest && place.offset >= -farthest,
          "a size or an offset is beyond 2^60");
}

bool same_place(colltool_place a, colltool_place b) { return a.buffer == b.buffer && a.offset == b.offset; }

std::vector<colltool_block> copy_blocks(bool needed, const colltool_block* blocks, size_t count) {
  if (!needed || count == 0) return {};
  require(blocks != nullptr, "the call lacks its blocks");
  for (size_t i = 0; i < count; ++i) check_place({COLLTOOL_RECV_BUFFER, blocks[i].offset}, blocks[i].bytes);
  return {blocks, blocks + count};
}

Neighbors copy_neighbors(const colltool_call& call, const Subgroup& group) {
  if (!is_among_neighbors(call.collective)) return {};
  require(call.size > offsetof(colltool_call, neighbors) && call.neighbors != nullptr,
          "the call lacks its neighbors");
  const int32_t ranks = group.members.size();
  const auto copy = [&](const int32_t* peers, int32_t count, bool are_targets) {
    require(count == 0 || (count > 0 && peers != nullptr), "the call lacks its neighbors");
    std::vector<int32_t> list(peers, peers + count);
    require(std::ranges::all_of(list, [&](int32_t peer) { return peer >= 0 && peer < ranks; }),
            "a neighbor must be an index within the group");
    const auto distance = [&](int32_t peer) {
      return are_targets ? distance_around(group.rank, peer, ranks)
                         : distance_around(peer, group.rank, ranks);
    };
    require(std::ranges::is_sorted(list, {}, distance), "the neighbors must be sorted by their distance");
    return list;
  };
  return {copy(call.neighbors->targets, call.neighbors->target_count, true),
          copy(call.neighbors->sources, call.neighbors->source_count, false)};
}

// The algorithm of the subgroup relies on these, as on those of a program's call.
void check_block_sizes(const colltool_call& call, const SubgroupCall& stored, int rank,
                       uint64_t element_bytes) {
  const std::vector<colltool_block>&sent = stored.send_blocks, &received = stored.recv_blocks;
  const auto is_first = [&](colltool_block block) {
    return block.offset == sent[0].offset && block.bytes == sent[0].bytes;
  };
  require(!gathers_from_neighbors(call.collective) || std::ranges::all_of(sent, is_first),
          "all targets must get the same block");
  if (is_among_neighbors(call.collective)) return;
  if (!sent.empty() && !received.empty()) {
    require(sent[rank].bytes == received[rank].bytes, "the blocks for this rank itself differ in size");
  } else if (!sent.empty() || !received.empty()) {
    require((sent.empty() ? received : sent)[rank].bytes == call.bytes,
            "`bytes` differs from the size of this rank's block");
  }
  if (call.collective != COLLTOOL_REDUCE_SCATTER) return;
  int64_t end = 0;
  for (const colltool_block& block : sent) {
    require(block.offset == end && block.bytes % element_bytes == 0,
            "the blocks must be whole elements, in rank order from 0 with no gaps");
    end += static_cast<int64_t>(block.bytes);
  }
}

// The blocks of an irregular call mostly lie side by side, and one region is cheaper to track than many.
void join_neighbours(std::vector<Region>& regions) {
  if (regions.empty()) return;
  auto last = regions.begin();
  for (auto next = last + 1; next != regions.end(); ++next) {
    if (next->writes == last->writes && same_place(next->place, {last->place.buffer, last->end()})) {
      last->bytes += next->bytes;
    } else {
      *++last = *next;
    }
  }
  regions.erase(last + 1, regions.end());
}

template <typename Predicate>
bool holds_for_one(const Sequence& ranks, Predicate predicate) {
  int count = 0;
  for (int32_t index = 0; index < ranks.size(); ++index) count += predicate(ranks[index]) ? 1 : 0;
  return count == 1;
}

// Of two groups that both hold this rank. A list, where there is one, spares a walk through its members.
bool share_one_rank(const Sequence& a, const RankList* list_a, const Sequence& b, const RankList* list_b) {
  if (list_a != nullptr && list_b != nullptr && list_a->crosses(*list_b)) return true;
  if (list_a != nullptr && (list_b == nullptr || a.size() >= b.size())) {
    return holds_for_one(b, [&](int32_t rank) { return list_a->find(rank) >= 0; });
  }
  if (list_b != nullptr) return holds_for_one(a, [&](int32_t rank) { return list_b->find(rank) >= 0; });
  std::vector<int32_t> sorted = b.values();
  std::sort(sorted.begin(), sorted.end());
  return holds_for_one(a,
                       [&](int32_t rank) { return std::binary_search(sorted.begin(), sorted.end(), rank); });
}

}  // namespace

void Builder::Extent::include(const Region& region) {
  const bool empty = begin == end;
  begin = empty ? region.place.offset : std::min(begin, region.place.offset);
  end = empty ? region.end() : std::max(end, region.end());
}

bool Builder::Extent::holds(const Region& region) const {
  return region.place.offset >= begin && region.end() <= end;
}

Builder::Builder(const colltool_shape& shape, const colltool_call& call) : shape_(shape), call_(call) {
  for (const Region& region : footprint(call, shape.ranks, shape.rank)) {
    readable_[region.place.buffer].include(region);
    if (region.writes) writable_.include(region);
  }
}

void Builder::repeat(uint64_t segment_bytes, int32_t window) {
  copies_.flush(steps_);
  require(plan().steps.empty() && plan().scratch_bytes == 0 && plan().segment_bytes == 0,
          "it must come once, before all steps and scratch");
  require(segment_bytes != 0 && segment_bytes <= most_bytes && segment_bytes % call_.element_bytes == 0,
          "the segment must be a positive multiple of the element size");
  require(window >= 1 && window <= widest_window, "the window must be from 1 to 1024");
  plan().segment_bytes = segment_bytes;
  plan().window = window;
}

colltool_place Builder::scratch(uint64_t bytes) {
  const bool repeats = plan().segment_bytes != 0;
  uint64_t& used = repeats ? plan().segment_scratch_bytes : plan().scratch_bytes;
  const colltool_place place{repeats ? COLLTOOL_SEGMENT_SCRATCH : COLLTOOL_SCRATCH,
                             static_cast<int64_t>(used)};
  check_place(place, bytes);
  if (repeats) segment_scratch_[place.offset] = bytes;
  const uint64_t held = repeats ? std::min(bytes, plan().segment_bytes) : bytes;
  used += (held + scratch_alignment - 1) / scratch_alignment * scratch_alignment;
  return place;
}

void Builder::message(const Step& step) {
  if (step.peer < 0 || step.peer >= shape_.ranks) {
    throw Error(fmt::format("there is no rank {} among {}", step.peer, shape_.ranks));
  }
  require(step.peer != shape_.rank, "the peer is this rank itself; use copy");
  append(step);
}

void Builder::local(const Step& step) {
  const bool reduces = step.kind == StepKind::reduce;
  if (reduces) {
    require(is_reduction(call_.collective), "this collective has no operation");
    require(step.bytes % call_.element_bytes == 0, "the size is no multiple of the element size");
  }
  if (step.bytes != 0 && (reduces || !same_place(step.to, step.from))) append(step);
}

int32_t Builder::group(const int32_t* members, int32_t count, colltool_level level, int32_t channel) {
  require(members != nullptr && count > 0, "the group has no members");
  std::vector<int32_t> sorted(members, members + count);
  std::sort(sorted.begin(), sorted.end());
  require(sorted.front() >= 0 && sorted.back() < shape_.ranks, "a member is no rank of the communicator");
  require(std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end(), "a member is listed twice");
  const auto own = static_cast<int32_t>(std::find(members, members + count, shape_.rank) - members);
  return add_group({Sequence(std::span(members, count)), level, channel, own < count ? own : -1}, nullptr);
}

int32_t Builder::listed_group(const colltool_rank_list* members, colltool_level level, int32_t channel) {
  const RankList* list = RankList::from(members);
  require(list != nullptr && list->source().divides(*static_cast<const Grouping*>(shape_.whole)),
          "the list must come from `nth_members` of this call's shape");
  return add_group({list->ranks(), level, channel, list->find(shape_.rank)}, list);
}

int32_t Builder::add_group(Subgroup group, const RankList* list) {
  require(static_cast<unsigned>(group.level) <= COLLTOOL_INTER_NODE, "the level is unknown");
  require(group.channel >= 0 && group.channel <= last_channel, "the channel must be from 0 to 5");
  require(group.rank >= 0, "the group does not hold this rank");
  std::vector<Subgroup>& groups = plan().groups;
  for (size_t index = 0; index < groups.size(); ++index) {
    const Subgroup& known = groups[index];
    if (known.level != group.level || known.channel != group.channel) continue;
    if (known.members == group.members) return static_cast<int32_t>(index);
    // Such groups use the same tags.
    require(share_one_rank(known.members, lists_[index], group.members, list),
            "groups of one level that share several ranks need different channels");
  }
  groups.push_back(std::move(group));
  lists_.push_back(list);
  return static_cast<int32_t>(groups.size() - 1);
}

void Builder::check_subgroup_call(const colltool_call& call, const Subgroup& group) {
  const Collective c = call.collective;
  require(static_cast<unsigned>(c) < collective_count, "the collective is unknown");
  require(!has_root(c) || (call.root >= 0 && call.root < group.members.size()),
          "the root must be an index within the group");
  require(call.bytes <= most_bytes / group.members.size(), "the size is beyond 2^60");
  if (is_reduction(c)) {
    require(is_reduction(call_.collective), "this collective has no operation");
    require(call.bytes % call_.element_bytes == 0, "the size is no multiple of the element size");
  }
  const bool is_vector =
      c == COLLTOOL_ALLREDUCE || c == COLLTOOL_REDUCE || c == COLLTOOL_SCAN || c == COLLTOOL_EXSCAN;
  require(plan().segment_bytes == 0 || is_vector || c == COLLTOOL_BCAST,
          "a plan that repeats may hold only bcast, reduce, allreduce, scan and exscan");
  if (call.in_place != 0 && c != COLLTOOL_BCAST && c != COLLTOOL_BARRIER) {
    require(has_root(c) || is_vector || c == COLLTOOL_ALLGATHER || c == COLLTOOL_ALLGATHERV,
            "the alltoall and reduce_scatter families cannot run in place");
    require(!has_root(c) || call.root == group.rank, "only the root may work in place");
  }
}

void Builder::collective(const colltool_subgroup_step* given) {
  // A plugin's structs may be older, and so shorter, than ours.
  require(given != nullptr && given->size >= offsetof(colltool_subgroup_step, alone) + sizeof given->alone &&
              given->call != nullptr && given->call->size > offsetof(colltool_call, recv_blocks),
          "the step and its call must have their `size` set");
  require(static_cast<size_t>(given->group) < plan().groups.size(), "the group is unknown");
  const Subgroup& group = plan().groups[given->group];
  const colltool_call& call = *given->call;
  check_subgroup_call(call, group);
  const bool alone = given->alone != 0;
  require(!alone || plan().segment_bytes == 0, "a step of a plan that repeats cannot run alone");
  const Collective c = call.collective;
  if (call.bytes == 0 && !is_irregular(c) && c != COLLTOOL_BARRIER) return;

  const bool in_place = call.in_place != 0 && c != COLLTOOL_BCAST && c != COLLTOOL_BARRIER;
  Neighbors neighbors = copy_neighbors(call, group);
  const size_t targets = is_among_neighbors(c) ? neighbors.targets().size() : group.members.size();
  const size_t sources = is_among_neighbors(c) ? neighbors.sources().size() : group.members.size();
  plan().subgroup_calls.push_back({given->group, c, has_root(c) ? call.root : 0, in_place, alone,
                                   copy_blocks(has_send_blocks(call, group.rank), call.send_blocks, targets),
                                   copy_blocks(has_recv_blocks(call, group.rank), call.recv_blocks, sources),
                                   std::move(neighbors)});
  check_block_sizes(call, plan().subgroup_calls.back(), group.rank, call_.element_bytes);
  if (alone) fence();
  append({StepKind::collective,
          static_cast<int32_t>(plan().subgroup_calls.size() - 1),
          given->recv,
          given->send,
          {},
          c == COLLTOOL_BARRIER ? 0 : call.bytes});
  if (alone) fence();
}

void Builder::check_bounds(const Region& region) {
  bool inside = false;
  switch (region.place.buffer) {
    case COLLTOOL_SEND_BUFFER:
      require(!region.writes, "the send buffer is read-only");
      inside = readable_[COLLTOOL_SEND_BUFFER].holds(region);
      break;
    case COLLTOOL_RECV_BUFFER:
      inside = (region.writes ? writable_ : readable_[COLLTOOL_RECV_BUFFER]).holds(region);
      break;
    case COLLTOOL_SCRATCH:
      inside = Extent{0, static_cast<int64_t>(plan().scratch_bytes)}.holds(region);
      break;
    case COLLTOOL_SEGMENT_SCRATCH: {
      const auto piece = segment_scratch_.find(region.place.offset);
      require(piece != segment_scratch_.end(), "in a plan that repeats, scratch must be used from its start");
      inside = region.bytes <= piece->second;
    }
  }
  if (inside) return;
  throw Error(fmt::format("{} B at {} lie outside what this rank may {}", region.bytes,
                          describe(region.place), region.writes ? "write" : "read"));
}

// A reduction and a call in place may write exactly over an input; no step may do so in part.
void Builder::check_overlaps(const Step& step) {
  const bool is_collective = step.kind == StepKind::collective;
  if (is_collective && plan().subgroup_calls[step.peer].in_place) return;
  const auto outputs =
      std::find_if(regions_.begin(), regions_.end(), [](const Region& r) { return r.writes; });
  for (auto input = regions_.begin(); input != outputs; ++input) {
    for (auto output = outputs; output != regions_.end() && output->place.buffer == input->place.buffer;
         ++output) {
      if (step.kind == StepKind::reduce && same_place(input->place, output->place)) continue;
      require(input->end() <= output->place.offset || output->end() <= input->place.offset,
              "its input and its output overlap");
    }
  }
}

// Otherwise one segment would touch the bytes of another, which runs at the same time.
void Builder::check_same_start(const Region& region) {
  starts_.visit(region.place.offset, region.end(), [&](int64_t, int64_t, Start& start) {
    start.mixed |= start.used && start.offset != region.place.offset;
    start.written |= region.writes;
    start.used = true;
    start.offset = region.place.offset;
    require(!start.mixed || !start.written,
            "in a plan that repeats, steps that share bytes must share them from the same start");
  });
}

void Builder::append(const Step& step) {
  for (colltool_place place : {step.to, step.from, step.right}) check_place(place, step.bytes);
  list_regions(plan(), step, regions_);
  const uint64_t segment_bytes = plan().segment_bytes;
  for (Region& region : regions_) {
    check_bounds(region);
    if (segment_bytes == 0) continue;
    if (region.place.buffer == COLLTOOL_RECV_BUFFER) check_same_start(region);
    if (region.place.buffer == COLLTOOL_SEGMENT_SCRATCH) region.bytes = std::min(region.bytes, segment_bytes);
  }
  check_overlaps(step);
  if (joins_copies_ && segment_bytes == 0 && CopyRun::takes(step)) return copies_.add(step, steps_);
  copies_.flush(steps_);
  if (segment_bytes != 0)
    plan().segments = std::max(plan().segments, (step.bytes + segment_bytes - 1) / segment_bytes);
  join_neighbours(regions_);
  steps_.append(step, regions_);
}

Plan Builder::finish() {
  copies_.flush(steps_);
  plan().window = static_cast<uint32_t>(std::min<uint64_t>(plan().window, plan().segments));
  return steps_.finish();
}

}  // namespace colltool::plan
