// What colltool itself costs rank 0 of a job of 128,000 ranks on 1,000 nodes. Rank 0 leads its node, and so
// has the most steps. The other ranks are stand-ins that answer at once, as does the host MPI for each
// level's step.
#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "base/table.hpp"
#include "reduce/kernels.hpp"
#include "team/start.hpp"

namespace {

using namespace colltool;

constexpr int nodes = 1000;
constexpr int ranks_per_node = 128;
constexpr int all_ranks = nodes * ranks_per_node;

struct InstantGroup : engine::HostGroup {
  int start(const colltool_operands& /*operands*/, engine::Ticket* /*ticket*/) override { return 0; }
};

struct InstantTransport : engine::Transport {
  int tag_count() const override { return 1 << 20; }
  int send(const void*, uint64_t, int, int, engine::Ticket&) override { return 0; }
  int recv(void*, uint64_t, int, int, engine::Ticket&) override { return 0; }
  int test(engine::Ticket& /*ticket*/, bool& done) override {
    done = true;
    return 0;
  }
  std::optional<engine::Envelope> probe(int) override { return std::nullopt; }
  void abandon(engine::Ticket& /*ticket*/) override {}
  void progress() override {}
  std::unique_ptr<engine::HostGroup> make_group(std::span<const int>, int) override {
    return std::make_unique<InstantGroup>();
  }
  void abort_job() override { std::abort(); }
};

// Every other rank says what rank 0 does, except for its first number: `identities`.
struct EchoExchange : team::Exchange {
  EchoExchange(std::vector<int32_t> its_identities) : identities(std::move(its_identities)) {}

  int rank() const override { return 0; }
  int ranks() const override { return static_cast<int>(identities.size()); }
  void broadcast(std::span<std::byte> /*bytes*/) override {}
  void take_least(std::span<int64_t> /*values*/) override {}
  void all_gather(std::span<const std::byte> own, std::byte* all) override {
    for (int32_t identity : identities) {
      std::ranges::copy(own, all);
      std::memcpy(std::exchange(all, all + own.size()), &identity, sizeof identity);
    }
  }
  // Among all ranks the identity is the node; within one, the rank.
  std::unique_ptr<team::Exchange> within_node() override {
    std::vector<int32_t> members;
    for (int rank = 0; rank < ranks(); ++rank) {
      if (identities[rank] == identities[0]) members.push_back(rank);
    }
    return std::make_unique<EchoExchange>(members);
  }
  std::unique_ptr<engine::HostGroup> host_group() override { return std::make_unique<InstantGroup>(); }

  std::vector<int32_t> identities;
};

std::vector<int32_t> nodes_of_ranks(std::string_view placement) {
  std::vector<int32_t> node_of(all_ranks);
  for (int rank = 0; rank < all_ranks; ++rank)
    node_of[rank] = placement == "round-robin" ? rank % nodes : rank / ranks_per_node;
  if (placement == "shuffled") std::shuffle(node_of.begin() + 1, node_of.end(), std::mt19937(1));
  return node_of;
}

int64_t heap_bytes() { return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd); }

// The median of 21 batches.
template <typename Work>
double nanoseconds_for(int calls_in_batch, Work work) {
  std::vector<double> times(21);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls_in_batch; ++call) work();
    time = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
           calls_in_batch;
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// Adds a row, and tells whether it meets the targets.
bool measure(const char* placement, Table& table) {
  Settings settings;
  for (const char* step : {"reduce", "bcast"})
    settings.set(std::string(step) + "_dynamic_intra_node_module", "native");
  settings.set("oversubscribed", "no");
  team::Process process{
      .settings = settings,
      .registry = registry::process_registry(),
      .engine = engine::Engine(engine::system_clock()),
      .arena = std::make_shared<node::Arena>(node::Backing::memfd, ranks_per_node, 64 << 20)};
  EchoExchange exchange(nodes_of_ranks(placement));
  const int64_t heap_before = heap_bytes();
  team::Context context(process, std::make_unique<InstantTransport>(), exchange);
  team::Team team(context,
                  std::make_shared<team::Membership>(context, plan::Sequence::counting(all_ranks),
                                                     rules::Level::global_communicator),
                  1, &exchange);

  team::Call call;
  call.team = &team;
  call.ranks = all_ranks;
  double value = 0;
  const auto run = [&](Collective collective, int root) {
    const bool reduces = is_reduction(collective);
    call.operands = {
        nullptr,
        &value,
        reduces ? reduce::find_kernel(reduce::Operation::sum, reduce::Element::float64) : nullptr,
        {sizeof(colltool_call), collective, root, reduces, 1, reduces ? sizeof value : 1, sizeof value}};
    team::start(call, collective, Form::blocking, nullptr,
                []() -> int { throw Error("hier does not serve the call"); });
  };
  int root = 0;
  const double new_root =
      nanoseconds_for(200, [&] { run(COLLTOOL_BCAST, root = (root + 7919) % all_ranks); });
  const double repeated = nanoseconds_for(20'000, [&] { run(COLLTOOL_ALLREDUCE, 0); });
  const int64_t kept = heap_bytes() - heap_before;
  table.add({placement, fmt::format("{:.0f}", repeated), fmt::format("{:.1f}", new_root / 1000),
             std::to_string(kept >> 10)});
  return repeated < 300 && new_root < 20'000 && kept < 1'000'000;
}

}  // namespace

int main() {
  Table table(
      {"placement", "repeated allreduce, ns", "bcast from a new root, us", "heap of context and team, KiB"},
      "lrrr");
  bool meets_targets = true;
  for (const char* placement : {"block", "round-robin", "shuffled"})
    meets_targets &= measure(placement, table);
  fmt::print("{}", table.text());
  return meets_targets ? 0 : 1;
}
