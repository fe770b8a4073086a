#include "observe/learn/team_learner.hpp"

#include "base/hash.hpp"
#include "observe/learn/contest.hpp"

namespace colltool::observe {
namespace {

class TeamLearner final : public team::Learner {
 public:
  TeamLearner(team::Team& team, uint64_t id, Timekeeping timekeeping, Lessons& lessons)
      : team_(team),
        members_(*team.membership()),
        id_(id),
        timekeeping_(std::move(timekeeping)),
        lessons_(lessons) {}
  TeamLearner(const TeamLearner&) = delete;
  TeamLearner& operator=(const TeamLearner&) = delete;
  ~TeamLearner() override {
    const team::Node& node = team_.context().node();
    if (region_ != nullptr) node.arena->release(region_, node.rank);
  }

  Pick pick(const team::Call& call, const team::Band& band) override {
    const int patience = call.form == Form::persistent ? 0 : calls_before_trials(team_.is_one_of_many);
    Kind& kind = kinds_[{CallKind::of(call), band.min_bytes}];
    if (!kind.contest && ++kind.calls > patience) open_contest(kind, call, band);
    latest_ = kind.contest ? &*kind.contest : nullptr;
    return latest_ != nullptr ? latest_->pick() : Pick{nullptr, false};
  }

  void begin(team::Call& call, const registry::Algorithm* bound) override {
    if (latest_ != nullptr) latest_->begin(call, bound);
  }

  void use_blocking_call() override {
    for (Contest* contest : without_changeovers_) {
      if (contest->is_between_rounds() && !timekeeping_.courier.expired()) contest->await_standings();
    }
  }

 private:
  struct Kind {
    int calls = 0;
    std::optional<Contest> contest;
  };

  void open_contest(Kind& kind, const team::Call& call, const team::Band& band) {
    const selection::TeamFacts& facts = members_.facts;
    const Collective collective = call.operands.call.collective;
    const bool is_blocking = call.form == Form::blocking;
    std::vector<selection::Candidate> rivals =
        rivals_of(band.rules, band.min_bytes, has_message_size(collective) ? band.max_bytes : 0,
                  team_.context().process().registry, facts, collective);
    std::erase_if(rivals, [&](const selection::Candidate& rival) {
      return !is_blocking && !call.allows_messages && rival.algorithm != nullptr &&
             rival.algorithm->plan != nullptr;
    });
    const Subject subject{
        CallKind::of(call).number, facts.ranks,    facts.nodes,   facts.most_ranks_on_a_node,
        facts.oversubscribed,      band.min_bytes, band.max_bytes};
    Changeover* changeovers = is_blocking ? nullptr : take_changeovers();
    kind.contest.emplace(team_, hash_combine(hash_combine(id_, subject.kind), band.min_bytes), subject,
                         std::move(rivals), changeovers, timekeeping_, lessons_);
    if (!is_blocking && changeovers == nullptr) without_changeovers_.push_back(&*kind.contest);
  }

  // Null on all ranks alike.
  Changeover* take_changeovers() {
    constexpr size_t most_changeovers = 64 * contest_rounds.size();
    if (!std::exchange(has_tried_region_, true) && members_.facts.nodes == 1 &&
        members_.facts.shared_memory) {
      std::vector<void*> bases(members_.facts.ranks);
      region_ = team_.context().node().arena->acquire(id_, members_.node_ranks, members_.rank,
                                                      most_changeovers * sizeof(Changeover),
                                                      /*is_zeroed=*/true, bases.data());
      if (region_ != nullptr) spare_changeovers_ = {static_cast<Changeover*>(bases[0]), most_changeovers};
    }
    if (spare_changeovers_.empty()) return nullptr;
    return std::exchange(spare_changeovers_, spare_changeovers_.subspan(contest_rounds.size())).data();
  }

  team::Team& team_;
  const team::Membership& members_;
  uint64_t id_;
  Timekeeping timekeeping_;
  Lessons& lessons_;
  std::map<std::pair<CallKind, uint64_t>, Kind> kinds_;
  Contest* latest_ = nullptr;
  std::vector<Contest*> without_changeovers_;
  bool has_tried_region_ = false;
  node::Arena::Region* region_ = nullptr;
  std::span<Changeover> spare_changeovers_;
};

}  // namespace

std::unique_ptr<team::Learner> make_learner(team::Team& team, uint64_t id, Timekeeping timekeeping,
                                            Lessons& lessons) {
  return std::make_unique<TeamLearner>(team, id, std::move(timekeeping), lessons);
}

}  // namespace colltool::observe
