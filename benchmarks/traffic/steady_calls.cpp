#include "steady_calls.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "base/error.hpp"
#include "hooks.hpp"
#include "verify/problem.hpp"
#include "verify/stepped_node.hpp"

namespace traffic {
namespace {

using namespace colltool;

constexpr colltool_reducer counted_reducer{
    .apply = [](const colltool_reducer*, void* to, const void* left, const void* right, size_t bytes) {
      tell([&](Caches& caches) {
        caches.read(left, bytes);
        caches.read(right, bytes);
        caches.spend_on_copy(bytes);
        caches.write(to, bytes);
      });
    }};

class SteadyCalls {
 public:
  SteadyCalls(const Node& node, const registry::Algorithm& algorithm, uint64_t bytes)
      : kernel_(algorithm.kernel),
        parameters_(algorithm.default_parameters()),
        ranks_(static_cast<int>(node.seats.size())),
        node_(ranks_, {.levels = static_cast<int32_t>(node.levels.group_of.size()),
                       .group_of = node.levels.group_of.data()}),
        caches_(node.seats, node.costs) {
    for (size_t at = 0; at < parameters_.size(); ++at) {
      // Otherwise it follows a timing.
      if (std::string_view(algorithm.parameter_list[at].name) == "stores") parameters_[at] = 1;
    }
    node_.on_peer_copy = copy_in_kernel;
    const size_t room = (bytes * std::max(ranks_, 4) / page_bytes + 1) * page_bytes;
    buffers_ = reserve(2 * room * ranks_);
    caches_.add_area(buffers_.get(), 2 * room, /*is_private=*/true);
    const Collective c = algorithm.collective;
    const verify::Problem problem{
        .collective = c, .ranks = ranks_, .bytes = bytes, .element_bytes = is_reduction(c) ? 8U : 1U};
    for (int rank = 0; rank < ranks_; ++rank) {
      uint8_t* send = buffers_.get() + 2 * room * rank;
      node_.ranks[rank].open_buffers = {{send, 2 * room}};
      operands_.push_back({send, send + room, &counted_reducer, calls_.emplace_back(problem, rank).get()});
      void* state =
          states_.emplace_back(algorithm.component->attach(&node_.ranks[rank]), algorithm.component->detach)
              .get();
      if (state == nullptr || (kernel_.prepare != nullptr && kernel_.prepare(state) != nullptr))
        throw std::bad_alloc();
    }
    for (const auto& [name, region] : node_.regions())
      caches_.add_area(region.first, region.stride, /*is_private=*/false);
  }

  Caches& caches() { return caches_; }

  // False if it takes too long.
  bool call(double most_nanoseconds) {
    caches_.begin_call();
    std::vector<int> open(ranks_);
    std::vector<bool> has_started(ranks_);
    for (int rank = 0; rank < ranks_; ++rank) open[rank] = rank;
    while (!open.empty()) {
      const auto earliest =
          std::ranges::min_element(open, {}, [&](int rank) { return caches_.next_step_at(rank); });
      const int rank = *earliest;
      if (caches_.next_step_at(rank) == never) throw Error("no rank can move");
      if (caches_.next_step_at(rank) > most_nanoseconds) return false;
      caches_.begin_step(rank);
      void* state = states_[rank].get();
      const bool starts = !has_started[rank];
      has_started[rank] = true;
      listener = &caches_;
      const colltool_progress progress =
          starts ? kernel_.start(state, &operands_[rank], parameters_.data()) : kernel_.advance(state);
      listener = nullptr;
      if (progress == COLLTOOL_FAILED) throw Error("the algorithm fails");
      if (progress == COLLTOOL_WAITING) caches_.rest();
      if (progress == COLLTOOL_DONE) open.erase(earliest);
    }
    caches_.end_call();
    return true;
  }

 private:
  static constexpr size_t page_bytes = 4096;

  // Addresses only: hardly a page is ever touched.
  static std::shared_ptr<uint8_t> reserve(size_t bytes) {
    void* first =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (first == MAP_FAILED) throw std::bad_alloc();
    return {static_cast<uint8_t*>(first), [bytes](uint8_t* mapped) { munmap(mapped, bytes); }};
  }

  static void copy_in_kernel(int peer, bool writes, uint64_t address, size_t bytes) {
    tell([&](Caches& caches) {
      const auto* remote = reinterpret_cast<const void*>(address);
      caches.pin_pages(peer, bytes);
      caches.spend_on_copy(bytes);
      writes ? caches.write(remote, bytes) : caches.read(remote, bytes);
    });
  }

  const colltool_direct& kernel_;
  std::vector<int64_t> parameters_;
  int ranks_;
  verify::SteppedNode node_;
  Caches caches_;
  std::shared_ptr<uint8_t> buffers_;
  std::deque<verify::RankCall> calls_;
  std::vector<colltool_operands> operands_;
  std::vector<std::unique_ptr<void, void (*)(void*)>> states_;
};

}  // namespace

uint64_t buffer_bytes(Collective collective, int ranks, uint64_t bytes) {
  const CollectiveTraits& traits = traits_of(collective);
  const auto blocks = [&](auto side) -> uint64_t {
    return has_blocks(side) && !traits.has_root ? ranks * ranks : ranks;
  };
  return bytes * (collective == COLLTOOL_BCAST ? ranks : blocks(traits.send) + blocks(traits.recv));
}

std::optional<Counts> count_traffic(const Node& node, const registry::Algorithm& algorithm, uint64_t bytes,
                                    double most_seconds) {
  // Enough calls for a lap of the slots: 64 short ones, or 512 KiB. One lap warms up, and one is counted.
  const uint64_t ranks = node.seats.size();
  const uint64_t share = buffer_bytes(algorithm.collective, static_cast<int>(ranks), bytes) / ranks;
  const uint64_t lap =
      std::min({(512 << 10) / (share + 1) + 1, uint64_t{share <= 2048 ? 64U : 16U}, node.most_calls});
  SteadyCalls calls(node, algorithm, bytes);
  for (uint64_t call = 0; call < 2 * lap; ++call) {
    if (call == lap) calls.caches().clear_totals();
    // The first call also builds the algorithm's tables.
    if (!calls.call(most_seconds * 1e9 + (call == 0 ? 1e6 : 0))) return std::nullopt;
  }
  const Totals& totals = calls.caches().totals();
  const auto mean = [&](auto sum) { return static_cast<double>(sum) / static_cast<double>(lap); };
  return Counts{mean(totals.chain), mean(std::ranges::max(totals.foreign_lines)), mean(totals.between_caches),
                mean(totals.between_packages), mean(totals.nanoseconds) / 1e9};
}

}  // namespace traffic
