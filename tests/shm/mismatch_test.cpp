// Random sequences of calls, on many of which the ranks disagree, stepped in random orders.
#include <colltool/plugin.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <set>
#include <string_view>

#include "verify/stepped_node.hpp"

using colltool::verify::SteppedNode;

namespace {

using Bytes = std::vector<uint8_t>;

bool is_any(colltool_collective collective, std::initializer_list<colltool_collective> list) {
  return std::ranges::count(list, collective) != 0;
}

// Pairs of bytes are maps x -> a x + b, and this composes them: associative, but not commutative.
constexpr colltool_reducer composition{
    [](const colltool_reducer*, void* to, const void* left, const void* right, size_t bytes) {
      const auto *f = static_cast<const uint8_t*>(left), *g = static_cast<const uint8_t*>(right);
      auto* result = static_cast<uint8_t*>(to);
      for (size_t at = 0; at < bytes; at += 2) {
        const uint8_t a = f[at] * g[at], b = f[at] * g[at + 1] + f[at + 1];
        result[at] = a;
        result[at + 1] = b;
      }
    }};

// One rank's view of a call. Both lists of blocks are by peer, and empty where nothing moves.
struct Part {
  uint64_t bytes = 0;
  std::vector<colltool_block> sends, receives;
  bool sits_out = false;
  const colltool_algorithm* algorithm = nullptr;
  std::array<int64_t, 3> parameters{};
  size_t data_at = 0;  // where its input lies in the noise
};

struct Call {
  colltool_collective collective{};
  int root = 0;
  bool is_agreed = true;
  std::vector<Part> parts;

  bool has_root() const {
    return is_any(collective, {COLLTOOL_BCAST, COLLTOOL_REDUCE, COLLTOOL_GATHER, COLLTOOL_GATHERV,
                               COLLTOOL_SCATTER, COLLTOOL_SCATTERV});
  }
  bool reduces() const {
    return is_any(collective, {COLLTOOL_REDUCE, COLLTOOL_ALLREDUCE, COLLTOOL_SCAN, COLLTOOL_EXSCAN,
                               COLLTOOL_REDUCE_SCATTER, COLLTOOL_REDUCE_SCATTER_BLOCK});
  }
  bool allows_spare_room() const {
    return is_any(collective, {COLLTOOL_GATHERV, COLLTOOL_SCATTERV, COLLTOOL_ALLTOALLV, COLLTOOL_ALLTOALLW});
  }
  bool is_regular() const {
    return !allows_spare_room() && !is_any(collective, {COLLTOOL_ALLGATHERV, COLLTOOL_REDUCE_SCATTER});
  }
  bool sends_one_block() const {
    return !is_any(collective, {COLLTOOL_SCATTER, COLLTOOL_SCATTERV, COLLTOOL_ALLTOALL, COLLTOOL_ALLTOALLV,
                                COLLTOOL_ALLTOALLW, COLLTOOL_REDUCE_SCATTER, COLLTOOL_REDUCE_SCATTER_BLOCK});
  }
  bool moves(int from, int to) const {
    if (collective == COLLTOOL_SCAN) return from <= to;
    if (collective == COLLTOOL_EXSCAN) return from < to;
    if (is_any(collective, {COLLTOOL_BCAST, COLLTOOL_SCATTER, COLLTOOL_SCATTERV})) return from == root;
    return !has_root() || to == root;
  }
};

uint64_t reach_of(const std::vector<colltool_block>& blocks) {
  uint64_t reach = 0;
  for (const colltool_block& block : blocks) reach = std::max(reach, block.offset + block.bytes);
  return reach;
}

const colltool_component& component() {
  static const colltool_host host{.size = sizeof host, .log = [](const char*) {}};
  colltool_plugin_v1()->init(&host);
  return *colltool_plugin_v1()->components[0];
}

const uint8_t* noise(size_t at) {
  static const Bytes bytes = [] {
    Bytes made(2 << 20);
    std::minstd_rand random;
    // Odd factors, so that no operand of a composition is lost.
    for (size_t index = 0; index < made.size(); ++index) made[index] = random() >> 8 | (index + 1) % 2;
    return made;
  }();
  return &bytes[at];
}

class CallMaker {
 public:
  CallMaker(int ranks, uint64_t seed) : ranks_(ranks), random_(seed) {}

  Call make() {
    Call call;
    do call.collective = static_cast<colltool_collective>(below(COLLTOOL_SCATTERV + 1));
    while (call.collective == COLLTOOL_BARRIER);
    call.root = call.has_root() ? below(ranks_) : 0;
    // A view gives the bytes from each rank to each. Ranks with one view agree, and choose alike.
    std::vector<View> views(1 + below(3), make_view(call));
    for (size_t at = 1; at < views.size(); ++at) views[at] = altered(call, views[0]);
    call.is_agreed = views.size() == 1;
    const bool few_differ = below(2) == 0;
    choices_.clear();
    for (int rank = 0; rank < ranks_; ++rank) {
      Part part = make_part(call, views[few_differ && below(ranks_) > 1 ? 0 : below(views.size())], rank);
      part.sits_out = (call.is_regular() && part.bytes == 0) || (!call.is_agreed && below(4 * ranks_) == 0);
      call.parts.push_back(std::move(part));
    }
    return call;
  }

 private:
  using View = std::vector<uint64_t>;
  using Choice = std::pair<const colltool_algorithm*, std::array<int64_t, 3>>;

  int below(size_t end) { return static_cast<int>(random_() % end); }

  // Around the sizes of a line's payload, a slot, all bulk slots and all slots.
  uint64_t size() {
    constexpr std::array<uint64_t, 12> sizes{0, 2, 8, 8, 48, 50, 1024, 1026, 3000, 9000, 40000, 70000};
    return sizes[below(ranks_ > 9 ? sizes.size() - 3 : sizes.size())];
  }

  // Which of a view's sizes is that from one rank to another.
  size_t index_of(const Call& call, int from, int to) const {
    if (call.is_regular()) return 0;
    if (is_any(call.collective, {COLLTOOL_ALLTOALLV, COLLTOOL_ALLTOALLW})) return from * ranks_ + to;
    return call.sends_one_block() ? from : to;
  }

  View make_view(const Call& call) {
    View view(index_of(call, ranks_ - 1, ranks_ - 1) + 1);
    const bool is_short = below(2) == 0 && !call.is_regular();
    for (uint64_t& bytes : view) bytes = is_short ? 2 * below(6) : size();
    return view;
  }

  View altered(const Call& call, View view) {
    if (below(3) == 0) return make_view(call);
    for (int change = below(3); change >= 0; --change) view[below(view.size())] = below(3) == 0 ? 0 : size();
    return view;
  }

  // Any algorithm within its limits, as rules may ask for.
  Choice choose(colltool_collective collective, uint64_t bytes) {
    std::vector<const colltool_algorithm*> able;
    for (const colltool_algorithm* const* entry = component().algorithms; *entry != nullptr; ++entry) {
      const colltool_bounds& limits = (*entry)->limits;
      if ((*entry)->collective == collective && limits.max_ranks != 1 &&
          (limits.max_bytes == 0 || bytes <= limits.max_bytes))
        able.push_back(*entry);
    }
    const colltool_algorithm* algorithm = able[below(able.size())];
    if (algorithm->name == std::string_view("tree")) return {algorithm, {2 + below(3)}};
    return {algorithm, {std::array{0, 1024, 1024, 2048}[below(4)], below(3), 2 * below(3)}};
  }

  Part make_part(const Call& call, const View& view, int rank) {
    Part part;
    part.bytes = view[index_of(call, rank, rank)];
    part.data_at = 2 * below(100000);
    const bool receives_one_block =
        call.reduces() || is_any(call.collective, {COLLTOOL_BCAST, COLLTOOL_SCATTER, COLLTOOL_SCATTERV});
    for (int peer = 0; peer < ranks_; ++peer) {
      const uint64_t sent = call.moves(rank, peer) ? view[index_of(call, rank, peer)] : 0;
      const uint64_t room = call.moves(peer, rank) ? view[index_of(call, peer, rank)] : 0;
      part.sends.push_back({static_cast<int64_t>(call.sends_one_block() ? 0 : reach_of(part.sends)), sent});
      part.receives.push_back({static_cast<int64_t>(receives_one_block ? 0 : reach_of(part.receives)), room});
    }
    const uint64_t selection_bytes = call.allows_spare_room() ? 0 : std::ranges::max(view);
    if (!choices_.contains(selection_bytes))
      choices_[selection_bytes] = choose(call.collective, selection_bytes);
    std::tie(part.algorithm, part.parameters) = choices_[selection_bytes];
    return part;
  }

  int ranks_;
  std::mt19937_64 random_;
  std::map<uint64_t, Choice> choices_;  // by size, within one call
};

struct Tally {
  std::set<const colltool_algorithm*> failed, succeeded;
  int peer_copies = 0;
};

// One rank on its way through the calls.
class Player {
 public:
  Player(SteppedNode::Rank& rank, const std::vector<Call>& calls, Tally& tally)
      : rank_(rank), calls_(calls), tally_(tally), state_(component().attach(&rank), component().detach) {}

  bool is_through() const { return next_ == calls_.size(); }

  // Whether anything happened.
  bool step() {
    const colltool_direct& kernel = *part().algorithm->direct;
    const bool starts = !is_running_;
    if (starts) REQUIRE(kernel.prepare(state_.get()) == nullptr);
    if (part().sits_out) {
      kernel.sit_out(state_.get());
      ++next_;
      return true;
    }
    if (starts) fill_operands();
    const colltool_progress progress = starts
                                           ? kernel.start(state_.get(), &operands_, part().parameters.data())
                                           : kernel.advance(state_.get());
    is_running_ = progress == COLLTOOL_MOVED || progress == COLLTOOL_WAITING;
    if (!is_running_) {
      judge(progress == COLLTOOL_DONE);
      rank_.open_buffers.clear();
      ++next_;
    }
    return starts || progress != COLLTOOL_WAITING;
  }

 private:
  static constexpr size_t guard_bytes = 64;
  static constexpr uint8_t untouched = 0xa4;

  const Call& call() const { return calls_[next_]; }
  const Part& part() const { return call().parts[rank_.rank]; }

  void fill_operands() {
    const colltool_collective collective = call().collective;
    const bool is_root = rank_.rank == call().root;
    const bool is_alltoall = is_any(collective, {COLLTOOL_ALLTOALLV, COLLTOOL_ALLTOALLW});
    const uint8_t* input = noise(part().data_at);
    send_.assign(input, input + std::max(part().bytes, reach_of(part().sends)));
    recv_.assign(reach_of(part().receives) + guard_bytes, untouched);
    if (collective == COLLTOOL_BCAST && is_root) std::ranges::copy(send_, recv_.begin());
    rank_.open_buffers = {send_, std::span(recv_).first(recv_.size() - guard_bytes)};
    const bool lists_sends =
        is_alltoall || collective == COLLTOOL_REDUCE_SCATTER || (collective == COLLTOOL_SCATTERV && is_root);
    const bool lists_receives =
        is_alltoall || collective == COLLTOOL_ALLGATHERV || (collective == COLLTOOL_GATHERV && is_root);
    operands_ = {
        send_.data(),
        recv_.data(),
        &composition,
        {sizeof(colltool_call), collective, call().root, 0, call().reduces() ? 0 : 1,
         call().reduces() ? 2U : 1U, is_alltoall ? 0 : part().bytes,
         lists_sends ? part().sends.data() : nullptr, lists_receives ? part().receives.data() : nullptr}};
  }

  // False if some block that this rank expects is not on offer.
  bool compute_result(Bytes& result) const {
    bool is_first = true;
    for (int peer = 0; peer < rank_.ranks; ++peer) {
      const Part& theirs = call().parts[peer];
      const colltool_block room = part().receives[peer], sent = theirs.sends[rank_.rank];
      if (room.bytes == 0) continue;
      if (theirs.sits_out || sent.bytes > room.bytes ||
          (sent.bytes < room.bytes && !call().allows_spare_room()))
        return false;
      const uint8_t* data = noise(theirs.data_at + sent.offset);
      if (call().reduces() && !is_first) {
        composition.apply(nullptr, result.data(), result.data(), data, sent.bytes);
      } else {
        std::memcpy(&result[room.offset], data, sent.bytes);
      }
      is_first = false;
    }
    return true;
  }

  bool must_succeed() const {
    if (call().is_agreed) return true;
    const Part& root = call().parts[call().root];
    const bool may_be_refused = rank_.node->copies_until_refusal < 0;
    const std::string_view name = part().algorithm->name;
    const bool may_be_relayed = name == "tree" || name == "levels";
    return call().collective == COLLTOOL_BCAST && !may_be_relayed && !root.sits_out &&
           root.bytes == part().bytes && !may_be_refused;
  }

  void judge(bool has_succeeded) {
    INFO("call ", next_, ", collective ", int(call().collective), ", ", std::string(part().algorithm->name),
         ", rank ", rank_.rank);
    (has_succeeded ? tally_.succeeded : tally_.failed).insert(part().algorithm);
    REQUIRE(rank_.node->stray_copies == 0);
    REQUIRE(std::count(recv_.end() - guard_bytes, recv_.end(), untouched) == guard_bytes);
    if (must_succeed()) REQUIRE(has_succeeded);
    if (!has_succeeded) return;
    Bytes expected(recv_.size(), untouched);
    REQUIRE(compute_result(expected));
    REQUIRE((recv_ == expected));
  }

  SteppedNode::Rank& rank_;
  const std::vector<Call>& calls_;
  Tally& tally_;
  std::unique_ptr<void, void (*)(void*)> state_;
  size_t next_ = 0;
  bool is_running_ = false;
  Bytes send_, recv_;
  colltool_operands operands_{};
};

void play(int ranks, int call_count, uint64_t seed, Tally& tally) {
  INFO(ranks, " ranks, seed ", seed);
  CallMaker maker(ranks, seed);
  std::vector<Call> calls(call_count);
  for (Call& call : calls) call = maker.make();

  std::mt19937_64 random(seed);
  SteppedNode node(ranks);
  if (seed % 3 == 0) node.copies_until_refusal = static_cast<int64_t>(random() % 40);
  std::deque<Player> players;
  for (SteppedNode::Rank& rank : node.ranks) players.emplace_back(rank, calls, tally);

  // Long turns let a rank run far ahead of the others, or out of patience with them.
  constexpr std::array<int, 6> turn_lengths{1, 1, 2, 5, 40, 300};
  int idle_turns = 0;
  while (!std::ranges::all_of(players, &Player::is_through)) {
    Player& player = players[random() % ranks];
    for (int steps = turn_lengths[random() % turn_lengths.size()]; steps > 0 && !player.is_through();
         --steps) {
      if (player.step()) idle_turns = 0;
    }
    if (++idle_turns == 400 * ranks) FAIL("the ranks hang");
  }
  tally.peer_copies += node.peer_copies;
}

TEST_CASE("ranks that disagree on sizes end their calls, get no wrong data, and stay in step") {
  const char* slow = std::getenv("TEST_SLOW");
  const uint64_t seeds = slow != nullptr && slow == std::string_view("1") ? 2000 : 40;
  Tally tally;
  for (uint64_t seed = 0; seed < seeds; ++seed) play(2 + static_cast<int>(seed % 8), 120, seed, tally);
  for (uint64_t seed = 0; seed < seeds / 40; ++seed) {
    play(19, 60, seed, tally);
    play(67, 20, seed + 1, tally);  // more steps than slots
  }

  CHECK(tally.peer_copies > 0);
  int covered = 0;
  for (const colltool_algorithm* const* entry = component().algorithms; *entry != nullptr; ++entry) {
    if ((*entry)->collective == COLLTOOL_BARRIER || (*entry)->collective > COLLTOOL_SCATTERV ||
        (*entry)->limits.max_ranks == 1)
      continue;
    INFO("collective ", int((*entry)->collective), ", ", std::string((*entry)->name));
    CHECK(tally.failed.contains(*entry));
    CHECK(tally.succeeded.contains(*entry));
    ++covered;
  }
  CHECK(covered > 30);
}

}  // namespace
