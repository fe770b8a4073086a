#include "verify/direct_session.hpp"

#include <fmt/format.h>

#include <bit>
#include <random>
#include <set>

#include "base/hash.hpp"
#include "selection/selection.hpp"
#include "verify/direct_data.hpp"
#include "verify/stepped_node.hpp"
#include "verify/workers.hpp"

namespace colltool::verify {
namespace {

using registry::Algorithm;

bool can_run_on(const Algorithm& algorithm, int ranks) {
  const colltool_bounds& limits = algorithm.limits;
  const uint64_t least = is_reduction(algorithm.collective) ? direct_element_bytes : 0;
  const auto count = static_cast<uint64_t>(ranks);
  return algorithm.direct != nullptr && count >= limits.min_ranks &&
         (limits.max_ranks == 0 || count <= limits.max_ranks) &&
         ((algorithm.needs & COLLTOOL_NEEDS_POWER_OF_TWO) == 0 || std::has_single_bit(count)) &&
         (limits.max_bytes == 0 || limits.max_bytes >= 3 * least) &&
         (algorithm.max_element_bytes == 0 || algorithm.max_element_bytes >= least);
}

struct ScriptedCall {
  const Algorithm* algorithm;
  Problem problem;
  std::vector<int64_t> parameters;
  Handover handover = Handover::plain;
  std::unique_ptr<DirectCall> data{};  // from its first start to its last end
  int finished = 0;
};

class Scriptwriter {
 public:
  explicit Scriptwriter(const DirectSession& session)
      : session_(session),
        random_(hash_combine(hash_combine(hash_combine(session.seed, session.ranks), session.algorithm->name),
                             session.algorithm->collective)) {
    for (const Algorithm& other : session.algorithm->component->algorithm_list) {
      if (can_run_on(other, session.ranks)) others_.push_back(&other);
    }
  }

  std::mt19937_64& random() { return random_; }
  uint64_t below(uint64_t end) { return random_() % end; }

  std::vector<ScriptedCall> write() {
    const bool wraps = session_.seed == byte_wrap_seed || session_.seed == word_wrap_seed;
    std::vector<ScriptedCall> calls;
    if (!wraps) {
      for (int count = session_.ranks > 33 ? 3 : 6; count > 0; --count) {
        calls.push_back(make(*session_.algorithm, /*is_short=*/false));
        if (below(3) == 0) calls.push_back(make(*others_[below(others_.size())], /*is_short=*/below(2) == 0));
      }
    }
    // With one root, so that a rank can get many calls ahead, and around any ring of slots.
    const int row = session_.seed == word_wrap_seed ? 66'000 : wraps ? 600 : session_.ranks <= 9 ? 80 : 0;
    for (int count = 0; count < row; ++count) {
      calls.push_back(make(*session_.algorithm, /*is_short=*/true));
      if (count != 0) calls.back().problem.root = calls[calls.size() - 2].problem.root;
    }
    return calls;
  }

 private:
  // Around the sizes of a cache line, a page and common slots, within a budget for all ranks' buffers.
  uint64_t draw_bytes(const Algorithm& algorithm, bool is_short) {
    constexpr uint64_t budget_bytes = 1 << 20;
    constexpr std::array<uint64_t, 12> sizes{1,    8,    49,   112,    113,    1000,
                                             1024, 1025, 4100, 20'000, 70'000, 600'000};
    const CollectiveTraits& traits = traits_of(algorithm.collective);
    const bool has_many = has_blocks(traits.send) || has_blocks(traits.recv);
    const uint64_t ranks = session_.ranks;
    const uint64_t copies = ranks * (is_among_neighbors(algorithm.collective) ? 4
                                     : has_many && !traits.has_root           ? ranks
                                                                              : 1);
    const uint64_t unit = traits.reduces ? direct_element_bytes : 1;
    uint64_t bytes = std::min(sizes[below(is_short ? 3 : sizes.size())], budget_bytes / copies + below(8));
    bytes = std::max(bytes, algorithm.limits.min_bytes + unit - 1);
    // An uneven block has up to three times the size.
    if (algorithm.limits.max_bytes != 0)
      bytes = std::min(bytes, algorithm.limits.max_bytes / (is_irregular(algorithm.collective) ? 3 : 1));
    return algorithm.collective == COLLTOOL_BARRIER ? 0 : std::max(bytes / unit, uint64_t{1}) * unit;
  }

  ScriptedCall make(const Algorithm& algorithm, bool is_short) {
    const Collective c = algorithm.collective;
    const auto declares = [&](uint32_t flag) { return (algorithm.needs & flag) != 0; };
    ScriptedCall call{
        &algorithm,
        {.collective = c,
         .ranks = session_.ranks,
         .bytes = draw_bytes(algorithm, is_short),
         .root = has_root(c) ? static_cast<int>(below(session_.ranks)) : 0,
         .in_place = can_be_in_place(c) && below(3) == 0,
         .commutative = !is_reduction(c) || selection::needs_commutative(algorithm) || below(2) == 0,
         .element_bytes = is_reduction(c) ? direct_element_bytes : 1,
         .uneven = is_irregular(c) && algorithm.limits.min_bytes == 0 && below(4) != 0}};
    for (const colltool_parameter& parameter : algorithm.parameter_list) {
      const std::array values{
          parameter.default_value, parameter.default_value, parameter.max_value, parameter.min_value,
          std::min(parameter.min_value + 1 + static_cast<int64_t>(below(3)), parameter.max_value)};
      call.parameters.push_back(values[below(values.size())]);
    }
    if (declares(COLLTOOL_TAKES_PACKER) && below(3) == 0) {
      const bool can_swap = has_all_pairs(c) && !is_reduction(c) && !call.problem.uneven;
      call.handover = can_swap && below(2) == 0 ? Handover::packer_in_place : Handover::packer;
    } else if (declares(COLLTOOL_REDUCES_FOR_ITSELF) && is_reduction(c) &&
               call.problem.bytes * session_.ranks < 100'000 && below(3) == 0) {
      call.handover = Handover::deferred;
    }
    return call;
  }

  const DirectSession& session_;
  std::mt19937_64 random_;
  std::vector<const Algorithm*> others_;
};

std::vector<std::vector<int32_t>> draw_levels(Scriptwriter& writer, int ranks) {
  using enum Placement::Order;
  const std::array<Placement, 6> placements{{{},
                                             {{8}, block, {2, 4}},
                                             {{3, 5, 1}},
                                             {{(ranks + 1) / 2}, round_robin, {4}},
                                             {{64}, block, {8, 16}},
                                             {{12, 9}, shuffled, {3}}}};
  return place_ranks(placements[writer.below(placements.size())], ranks);
}

class Stepper {
 public:
  explicit Stepper(const DirectSession& session)
      : session_(session),
        writer_(session),
        script_(writer_.write()),
        levels_(draw_levels(writer_, session.ranks)),
        players_(session.ranks) {
    for (const std::vector<int32_t>& level : levels_) rows_.push_back(level.data());
    const std::array<uint64_t, 4> first_counts{0, (1ULL << 16) - 3, (1ULL << 31) - 3, (1ULL << 32) - 3};
    node_.emplace(
        session.ranks,
        colltool_team{.oversubscribed = writer_.below(5) == 0,
                      .levels = static_cast<int32_t>(rows_.size()),
                      .group_of = rows_.data(),
                      .first_count = first_counts[(session.seed + session.ranks) % first_counts.size()]});
    node_->has_dirty_memory = session.ranks <= 4;
    for (int rank = 0; rank < session.ranks; ++rank) {
      Activity::own().call_plugin(rank);
      players_[rank].state = {component().attach(&node_->ranks[rank]),
                              component().detach != nullptr ? component().detach : [](void*) {}};
      if (!players_[rank].state) throw Fault("unverified", "the component's attach gives no state");
    }
  }

  uint64_t run() {
    const uint64_t order = session_.seed % order_count;
    const int special = static_cast<int>(writer_.below(session_.ranks));
    // Algorithms may count polls before they give up, so a standstill must last to be one.
    constexpr int most_idle_rounds = 1000;
    for (int idle_rounds = 0; finished_ < session_.ranks;) {
      bool moved = order == 3 && step_until_stalled(special);
      for (int turn = 0; turn < session_.ranks; ++turn) {
        const int rank =
            order == 0 || idle_rounds % 2 == 1 ? turn : static_cast<int>(writer_.below(session_.ranks));
        if (order == 2 && rank == special) continue;
        for (uint64_t steps = order == 1 ? 1 + writer_.below(4) : 1; steps > 0; --steps) moved |= step(rank);
        if (order == 3 && moved && writer_.below(4) == 0) step_until_stalled(special);
      }
      if (order == 2 && !moved && idle_rounds != 0) moved = step(special);
      idle_rounds = moved ? 0 : idle_rounds + 1;
      if (idle_rounds == most_idle_rounds) report_standstill();
    }
    Activity::own().call_plugin(-1);  // Only the ranks' `detach` is left.
    if (const std::string name = node_->overrun_region(); !name.empty())
      throw Fault("stray-write", fmt::format("a rank wrote beyond its part of the region '{}'", name));
    return std::ranges::count(script_, session_.algorithm, &ScriptedCall::algorithm);
  }

 private:
  struct Player {
    std::unique_ptr<void, void (*)(void*)> state{nullptr, nullptr};
    std::set<const Algorithm*> prepared;
    size_t call = 0;
    std::optional<DirectData> data;  // while it is in that call
    uint64_t moves = 0;              // in that call
  };

  const registry::Component& component() const { return *session_.algorithm->component; }

  std::string describe(size_t index) const {
    const ScriptedCall& call = script_[index];
    const Problem& problem = call.problem;
    return fmt::format("call {}, {} {} of {} B{}{}", index + 1, name_of(problem.collective),
                       call.algorithm->name, problem.bytes,
                       has_root(problem.collective) ? fmt::format(" at root {}", problem.root) : "",
                       problem.in_place ? " in place" : "");
  }

  [[noreturn]] void report_standstill() const {
    const auto last = std::ranges::min_element(players_, {}, &Player::call);
    throw Fault("deadlock", fmt::format("no rank can move, and rank {} waits in {}", last - players_.begin(),
                                        describe(last->call)));
  }

  colltool_progress start(int rank, Player& player, ScriptedCall& call) {
    const colltool_direct& kernel = call.algorithm->kernel;
    if (player.prepared.insert(call.algorithm).second && kernel.prepare != nullptr) {
      if (const char* refusal = kernel.prepare(player.state.get()))
        throw Fault("unverified", fmt::format("rank {} cannot prepare: {}", rank, refusal));
    }
    if (!call.data)
      call.data = std::make_unique<DirectCall>(call.problem, call.algorithm->needs, writer_.random()());
    ++call.data->started;
    node_->ranks[rank].open_buffers = player.data.emplace(*call.data, rank, call.handover).open_buffers();
    player.moves = 0;
    return kernel.start(player.state.get(), &player.data->operands(), call.parameters.data());
  }

  void finish(int rank, Player& player, ScriptedCall& call) {
    if (call.problem.collective == COLLTOOL_BARRIER && call.data->started < session_.ranks)
      throw Fault("early-exit", fmt::format("rank {} leaves before all have entered", rank));
    player.data->check();
    node_->ranks[rank].open_buffers.clear();
    player.data.reset();
    if (++call.finished == session_.ranks) call.data.reset();
    finished_ += ++player.call == script_.size() ? 1 : 0;
  }

  // Whether anything happened.
  bool step(int rank) try {
    constexpr uint64_t most_moves = 10'000'000;
    Player& player = players_[rank];
    if (player.call == script_.size()) return false;
    ScriptedCall& call = script_[player.call];
    const bool starts = !player.data;
    Activity::own().call_plugin(rank);
    const colltool_progress progress =
        starts ? start(rank, player, call) : call.algorithm->kernel.advance(player.state.get());
    if (node_->stray_copies != 0)
      throw Fault("stray-write",
                  fmt::format("rank {} touches a peer's memory outside the buffers of its open call", rank));
    if (progress == COLLTOOL_FAILED)
      throw Fault("unmatched", fmt::format("rank {} fails, although all ranks agree", rank));
    if (progress == COLLTOOL_MOVED && ++player.moves == most_moves)
      throw Fault("deadlock", fmt::format("rank {} keeps moving without an end", rank));
    if (progress == COLLTOOL_DONE) finish(rank, player, call);
    return starts || progress != COLLTOOL_WAITING;
  } catch (const Fault& fault) {
    throw Fault(fault.code, fmt::format("in {}: {}", describe(players_[rank].call), fault.what()));
  }

  bool step_until_stalled(int rank) {
    bool moved = false;
    while (step(rank)) moved = true;
    return moved;
  }

  const DirectSession& session_;
  Scriptwriter writer_;
  std::vector<ScriptedCall> script_;
  std::vector<std::vector<int32_t>> levels_;
  std::vector<const int32_t*> rows_;
  std::optional<SteppedNode> node_;
  std::vector<Player> players_;  // after the node, which outlives their states
  int finished_ = 0;
};

}  // namespace

uint64_t run_session(const DirectSession& session) {
  return can_run_on(*session.algorithm, session.ranks) ? Stepper(session).run() : 0;
}

}  // namespace colltool::verify
