#include "bench/payload.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace colltool::bench {
namespace {

// A prime, so that no usual chunk or block size is a multiple of it.
constexpr uint64_t pattern_period = 251;

// Small enough for the sum over a million ranks to be exact in a float, in any order.
uint64_t value_of(int rank, uint64_t index) { return 1 + hash_combine(rank, index) % 16; }

template <typename T>
void store_as(uint64_t value, std::byte* place) {
  const T converted = static_cast<T>(value);
  std::memcpy(place, &converted, sizeof converted);
}

void store_element(Element element, uint64_t value, std::byte* place) {
  switch (element) {
    case Element::uint8: return store_as<uint8_t>(value, place);
    case Element::int32: return store_as<int32_t>(value, place);
    case Element::int64: return store_as<int64_t>(value, place);
    case Element::float32: return store_as<float>(value, place);
    case Element::float64: return store_as<double>(value, place);
  }
}

uint64_t blocks_sent(Collective collective, bool is_root, int ranks) {
  if (is_among_neighbors(collective))
    return gathers_from_neighbors(collective) ? 1 : ring_neighbors(0, ranks, true).size();
  switch (collective) {
    case COLLTOOL_BCAST: return is_root ? 1 : 0;
    case COLLTOOL_SCATTER:
    case COLLTOOL_SCATTERV: return is_root ? ranks : 0;
    case COLLTOOL_ALLTOALL:
    case COLLTOOL_ALLTOALLV:
    case COLLTOOL_ALLTOALLW:
    case COLLTOOL_REDUCE_SCATTER:
    case COLLTOOL_REDUCE_SCATTER_BLOCK: return ranks;
    default: return 1;
  }
}

}  // namespace

Payload::Payload(const Case& test, int rank, int ranks)
    : case_(test),
      own_bytes_(test.bytes * blocks_sent(test.call.collective, rank == test.root, ranks)),
      own_(sum_of_ranks(rank, rank + 1)) {
  expect_blocks(rank, ranks);
  send_ = allocate(test.call.collective == COLLTOOL_BCAST ? 0 : own_bytes_);
  recv_ = allocate(test.bytes * std::max<uint64_t>(expected_.size(), 1));
}

Payload::Buffer Payload::allocate(uint64_t bytes) {
  constexpr uint64_t page = 4096;
  const uint64_t whole_pages = (bytes / page + 1) * page;
  Buffer buffer(static_cast<std::byte*>(std::aligned_alloc(page, whole_pages)));
  if (!buffer) throw Error("no memory for a buffer of " + format_size(bytes) + "; choose smaller sizes");
  std::memset(buffer.get(), 0, whole_pages);
  return buffer;
}

// Two periods, so that a whole one follows any start.
Payload::Pattern Payload::sum_of_ranks(int first, int end) const {
  const uint64_t unit = bytes_of(case_.element);
  Pattern pattern(2 * pattern_period * unit);
  for (uint64_t index = 0; index < pattern_period; ++index) {
    uint64_t sum = 0;
    for (int rank = first; rank < end; ++rank) sum += value_of(rank, index);
    store_element(case_.element, sum, &pattern[index * unit]);
    store_element(case_.element, sum, &pattern[(index + pattern_period) * unit]);
  }
  return pattern;
}

void Payload::expect_blocks(int rank, int ranks) {
  const uint64_t own_block = rank * case_.count();
  const int root = case_.root;
  const auto one = [&](int first, int end, uint64_t from) {
    if (first < end) expected_.push_back({sum_of_ranks(first, end), from});
  };
  const auto each = [&](int senders, uint64_t from) {
    for (int sender = 0; sender < senders; ++sender) one(sender, sender + 1, from);
  };
  switch (case_.call.collective) {
    case COLLTOOL_BARRIER: return;
    case COLLTOOL_BCAST: return one(root, root + 1, 0);
    case COLLTOOL_REDUCE: return one(0, rank == root ? ranks : 0, 0);
    case COLLTOOL_ALLREDUCE: return one(0, ranks, 0);
    case COLLTOOL_SCAN: return one(0, rank + 1, 0);
    case COLLTOOL_EXSCAN: return one(0, rank, 0);
    case COLLTOOL_REDUCE_SCATTER:
    case COLLTOOL_REDUCE_SCATTER_BLOCK: return one(0, ranks, own_block);
    case COLLTOOL_SCATTER:
    case COLLTOOL_SCATTERV: return one(root, root + 1, own_block);
    case COLLTOOL_GATHER:
    case COLLTOOL_GATHERV: return each(rank == root ? ranks : 0, 0);
    case COLLTOOL_ALLGATHER:
    case COLLTOOL_ALLGATHERV: return each(ranks, 0);
    case COLLTOOL_ALLTOALL:
    case COLLTOOL_ALLTOALLV:
    case COLLTOOL_ALLTOALLW: return each(ranks, own_block);
    default:
      for (const int source : ring_neighbors(rank, ranks, /*are_targets=*/false))
        one(source, source + 1,
            gathers_from_neighbors(case_.call.collective) ? 0 : expected_.size() * case_.count());
  }
}

const std::byte* Payload::start_in(const Pattern& pattern, uint64_t first_element) const {
  return &pattern[(first_element + shift_) % pattern_period * bytes_of(case_.element)];
}

void Payload::rewrite() {
  ++shift_;
  std::byte* target = case_.call.collective == COLLTOOL_BCAST ? recv() : send();
  const std::byte* source = start_in(own_, 0);
  const uint64_t step = own_.size() / 2;
  for (uint64_t done = 0; done < own_bytes_; done += step)
    std::memcpy(target + done, source, std::min(step, own_bytes_ - done));
}

std::optional<uint64_t> Payload::first_wrong_element() const {
  const uint64_t step = own_.size() / 2;
  const std::byte* actual = recv();
  for (const Block& block : expected_) {
    const std::byte* wanted = start_in(block.pattern, block.first_element);
    for (const std::byte* end = actual + case_.bytes; actual < end;) {
      const uint64_t length = std::min<uint64_t>(step, end - actual);
      if (std::memcmp(actual, wanted, length) != 0)
        return (std::mismatch(actual, actual + length, wanted).first - recv()) / bytes_of(case_.element);
      actual += length;
    }
  }
  return std::nullopt;
}

}  // namespace colltool::bench
