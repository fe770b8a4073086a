#include "node/arena.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/invariant.hpp"

namespace colltool::node {
namespace {

constexpr uint64_t largest_limit_bytes = uint64_t{64} << 30;
constexpr int classes_per_doubling = 8;
using FreeLists = std::array<uint64_t, 40 * classes_per_doubling>;

uint64_t class_bytes(uint64_t bytes) {
  return round_up(std::max<uint64_t>(bytes, 1),
                  std::max(line_pair_bytes, std::bit_floor(bytes) / classes_per_doubling));
}

size_t class_index(uint64_t rounded_bytes) {
  const uint64_t step = std::bit_floor(rounded_bytes) / classes_per_doubling;
  return std::countr_zero(step) * classes_per_doubling + rounded_bytes / step - classes_per_doubling;
}

}  // namespace

// All links are offsets into the segment, with 0 for none, and are guarded by the lock.
struct Arena::Header {
  alignas(line_pair_bytes) std::atomic<uint32_t> sleepers;
  alignas(line_pair_bytes) uint64_t nonce;
  Extents extents;
  uint64_t limit_bytes;
  // Pages can run out, so whoever makes a region reserves all of it: the members must succeed or fail alike.
  bool reserves_for_all;

  alignas(line_pair_bytes) SpinLock lock;
  // Once a member could not even record a refusal, no region is made again: a later member would
  // otherwise succeed where the first one failed.
  bool is_exhausted;
  uint64_t next_record;
  uint64_t reserved_records_end;
  FreeLists free_records;
  std::array<uint64_t, 1024> buckets;
};

struct Arena::Partition {
  Presence presence;
  std::atomic<uint64_t> returned;  // blocks for this rank to zero; it looks without the lock
  uint64_t used_bytes;
  int extent;            // the one being cut into blocks
  uint64_t stripe_used;  // there
  uint64_t touched_end;  // the offset below which this rank's blocks have their pages
  FreeLists zeroed, dirty;
};

struct Arena::FreeBlock {
  uint64_t next;
  uint64_t bytes;
};

struct Arena::Region {
  uint64_t key;
  uint64_t next;
  uint64_t block_bytes;
  uint32_t members;
  uint32_t references;
  bool is_zeroed;
  std::atomic<bool> is_filled;  // releases the values of a shared table

  std::span<uint64_t> blocks() { return {reinterpret_cast<uint64_t*>(this + 1), members}; }
  static uint64_t record_bytes(size_t members) {
    return class_bytes(sizeof(Region) + members * sizeof(uint64_t));
  }
};

uint64_t Arena::directory_start(int ranks) {
  return round_up(sizeof(Header) + ranks * sizeof(Partition), Extents::step_bytes);
}

// Room for the records of some thousand communicators on each rank.
uint64_t Arena::directory_end(int ranks) {
  return directory_start(ranks) + (4 << 20) + ranks * uint64_t{128 << 10};
}

Arena::Arena(Backing backing, int ranks, uint64_t limit_bytes)
    : Arena(backing, Extents::plan(directory_end(ranks), ranks, std::min(limit_bytes, largest_limit_bytes)),
            std::min(limit_bytes, largest_limit_bytes)) {}

Arena::Arena(Backing backing, const Extents& extents, uint64_t limit_bytes)
    : segment_(backing, extents.begin(extents.count)) {
  const uint64_t records = directory_start(extents.ranks);
  if (!segment_.reserve(0, records)) throw Error("no room is left for shared memory");
  map_start(extents.ranks);
  header_->nonce = segment_.locator().nonce;
  header_->extents = extents;
  header_->limit_bytes = limit_bytes;
  header_->reserves_for_all = segment_.can_run_out();
  header_->next_record = header_->reserved_records_end = records;
  address(extents.begin(0));
}

Arena::Arena(const Locator& locator, int ranks) : segment_(locator) {
  map_start(ranks);
  if (header_->nonce != locator.nonce) throw Error("the memory found is not the peer's");
  address(header_->extents.begin(0));
}

void Arena::map_start(int ranks) {
  header_ = reinterpret_cast<Header*>(segment_.map(0, directory_end(ranks)));
  if (header_ == nullptr) throw Error("no address space is left for shared memory; raise ulimit -v");
}

Arena::Partition& Arena::partition(int rank) const { return reinterpret_cast<Partition*>(header_ + 1)[rank]; }
std::atomic<uint32_t>& Arena::sleepers() const { return header_->sleepers; }
Presence& Arena::presence(int rank) const { return partition(rank).presence; }

// Needs the lock, unless this process has used the extent before.
std::byte* Arena::address(uint64_t offset) {
  const Extents& extents = header_->extents;
  if (offset < extents.start) return reinterpret_cast<std::byte*>(header_) + offset;
  const int extent = extents.extent_at(offset);
  COLLTOOL_INVARIANT(extent < extents.count);
  std::atomic<std::byte*>& mapped = mapped_extents_[extent];
  if (mapped == nullptr)
    mapped = segment_.map(extents.begin(extent), extents.ranks * extents.stripe_bytes(extent));
  if (mapped == nullptr) {
    throw Error(
        "no address space is left for shared memory; raise ulimit -v, or set it before the program starts");
  }
  return mapped + (offset - extents.begin(extent));
}

uint64_t& Arena::link_to(uint64_t key) {
  uint64_t* link = &header_->buckets[key % header_->buckets.size()];
  while (*link != 0 && at<Region>(*link).key != key) link = &at<Region>(*link).next;
  return *link;
}

uint64_t Arena::pop(uint64_t& list) {
  return list == 0 ? 0 : std::exchange(list, std::exchange(at<FreeBlock>(list), {}).next);
}

void Arena::push(uint64_t& list, uint64_t offset, uint64_t bytes) {
  at<FreeBlock>(offset) = {std::exchange(list, offset), bytes};
}

uint64_t Arena::allocate_record(size_t members) {
  const uint64_t bytes = Region::record_bytes(members);
  if (const uint64_t reused = pop(header_->free_records[class_index(bytes)])) return reused;
  const uint64_t end = header_->next_record + bytes;
  if (end > header_->extents.start) return 0;
  if (uint64_t& reserved = header_->reserved_records_end; header_->reserves_for_all && end > reserved) {
    if (!segment_.reserve(reserved, round_up(end, Extents::step_bytes) - reserved)) return 0;
    reserved = round_up(end, Extents::step_bytes);
  }
  return std::exchange(header_->next_record, end);
}

Arena::Range Arena::untouched_up_to(uint64_t offset, uint64_t bytes) const {
  const Extents& extents = header_->extents;
  const int rank = extents.rank_at(offset);
  const uint64_t begin =
      std::max(partition(rank).touched_end, extents.stripe_begin(extents.extent_at(offset), rank));
  return {begin, std::max(begin, round_up(offset + bytes, Extents::step_bytes)) - begin};
}

uint64_t Arena::allocate_block(int rank, uint64_t bytes, bool is_zeroed) {
  Partition& owner = partition(rank);
  if (const uint64_t reused = is_zeroed ? 0 : pop(owner.dirty[class_index(bytes)])) return reused;
  if (const uint64_t reused = pop(owner.zeroed[class_index(bytes)])) return reused;
  if (owner.used_bytes + bytes > header_->limit_bytes) return 0;

  const Extents& extents = header_->extents;
  int extent = owner.extent;
  uint64_t stripe_used = owner.stripe_used;
  for (; stripe_used + bytes > extents.stripe_bytes(extent); stripe_used = 0) {
    if (++extent == extents.count) return 0;
  }
  const uint64_t offset = extents.stripe_begin(extent, rank) + stripe_used;
  if (const Range fresh = untouched_up_to(offset, bytes); header_->reserves_for_all && fresh.bytes != 0) {
    if (!segment_.reserve(fresh.offset, fresh.bytes)) return 0;
    owner.touched_end = fresh.offset + fresh.bytes;
  }
  owner.extent = extent;
  owner.stripe_used = stripe_used + bytes;
  owner.used_bytes += bytes;
  return offset;  // New pages are zero.
}

void Arena::free_blocks(Region& region) {
  for (uint64_t& block : region.blocks()) {
    if (block == 0) continue;
    Partition& owner = partition(header_->extents.rank_at(block));
    if (region.is_zeroed) {
      at<FreeBlock>(block) = {owner.returned.exchange(block), region.block_bytes};
    } else {
      push(owner.dirty[class_index(region.block_bytes)], block, region.block_bytes);
    }
    block = 0;
  }
}

// A region with no blocks records a refusal.
uint64_t Arena::create_region(uint64_t key, std::span<const int> members, uint64_t bytes, bool is_zeroed) {
  const uint64_t offset = allocate_record(members.size());
  if (offset == 0) return 0;
  const auto count = static_cast<uint32_t>(members.size());
  const bool fits = bytes <= header_->limit_bytes;
  auto& region =
      *new (address(offset)) Region{key, 0, fits ? class_bytes(bytes) : 0, count, count, is_zeroed};
  std::ranges::fill(region.blocks(), 0);
  for (size_t member = 0; fits && member < count; ++member) {
    region.blocks()[member] = allocate_block(members[member], region.block_bytes, is_zeroed);
    if (region.blocks()[member] != 0) continue;
    free_blocks(region);
    break;
  }
  return offset;
}

void Arena::drop_reference(Region& region) {
  COLLTOOL_INVARIANT(region.references != 0);
  if (--region.references != 0) return;
  free_blocks(region);
  const uint64_t bytes = Region::record_bytes(region.members);
  push(header_->free_records[class_index(bytes)], std::exchange(link_to(region.key), region.next), bytes);
}

void Arena::zero_returned_blocks(int rank) {
  Partition& own = partition(rank);
  while (own.returned.load(std::memory_order_relaxed) != 0) {
    std::unique_lock lock(header_->lock);
    const uint64_t offset = own.returned;
    if (offset == 0) return;
    const FreeBlock block = at<FreeBlock>(offset);
    own.returned = block.next;
    lock.unlock();
    std::memset(address(offset), 0, block.bytes);
    lock.lock();
    push(own.zeroed[class_index(block.bytes)], offset, block.bytes);
  }
}

Arena::Region* Arena::acquire(uint64_t key, std::span<const int> members, int own_index, uint64_t bytes,
                              bool is_zeroed, void** bases) {
  zero_returned_blocks(members[own_index]);
  std::unique_lock lock(header_->lock);
  uint64_t& link = link_to(key);
  if (link == 0 && !header_->is_exhausted) link = create_region(key, members, bytes, is_zeroed);
  if (link == 0) {
    header_->is_exhausted = true;
    return nullptr;
  }
  auto& region = at<Region>(link);
  COLLTOOL_INVARIANT(region.members == members.size());
  if (region.blocks()[0] == 0) {
    drop_reference(region);
    return nullptr;
  }
  for (uint64_t block : region.blocks()) *bases++ = address(block);
  const Range fresh = untouched_up_to(region.blocks()[own_index], region.block_bytes);
  if (fresh.bytes == 0) return &region;
  partition(members[own_index]).touched_end = fresh.offset + fresh.bytes;
  lock.unlock();
  segment_.reserve(fresh.offset, fresh.bytes);  // Only to place the pages; they cannot run out here.
  return &region;
}

void Arena::release(Region* region, int rank) {
  {
    const std::scoped_lock lock(header_->lock);
    drop_reference(*region);
  }
  zero_returned_blocks(rank);
}

std::shared_ptr<const int32_t[]> Arena::share(std::span<const int32_t> values, int rank) {
  uint64_t key = values.size();
  for (int32_t value : values) key = hash_combine(key, static_cast<uint32_t>(value));
  std::unique_lock lock(header_->lock);
  uint64_t& link = link_to(key);
  const bool is_first = link == 0;
  if (is_first) link = create_region(key, {&rank, 1}, values.size_bytes(), /*is_zeroed=*/false);
  if (link == 0) return nullptr;
  auto& region = at<Region>(link);
  if (!is_first) ++region.references;
  if (region.blocks()[0] == 0 || region.block_bytes < values.size_bytes()) {
    drop_reference(region);
    return nullptr;
  }
  auto* table = &at<int32_t>(region.blocks()[0]);
  lock.unlock();

  const std::shared_ptr<const int32_t[]> shared(
      table, [arena = shared_from_this(), &region, rank](const int32_t*) { arena->release(&region, rank); });
  if (is_first) {
    std::ranges::copy(values, table);
    region.is_filled.store(true, std::memory_order_release);
  }
  while (!region.is_filled.load(std::memory_order_acquire)) sched_yield();
  return std::equal(values.begin(), values.end(), table) ? shared : nullptr;
}

}  // namespace colltool::node
