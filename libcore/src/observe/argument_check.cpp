#include "observe/argument_check.hpp"

#include <fmt/format.h>

#include <cstring>
#include <thread>

#include "base/notice.hpp"

namespace colltool::observe {

std::string name_of_team(const team::Team& team) {
  if (team.name != nullptr) return team.name;
  const plan::Sequence& members = team.membership()->members;
  return fmt::format("a communicator of {} ranks whose rank 0 is rank {} of the job", members.size(),
                     members[0]);
}

void give_last_notice(const std::string& error) {
  notice("error: " + error);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

ArgumentCheck::ArgumentCheck(Desk& desk, const team::Call& call)
    : desk_(desk),
      team_(*call.team),
      members_(*team_.membership()),
      hears_verdict_(call.form != Form::nonblocking) {
  const Signature own = signature_of(call);
  if (members_.rank != 0) {
    team_.context().mail().post(members_.members[0], team_.id(),
                                {reinterpret_cast<const char*>(own.data()), own.size() * sizeof own[0]});
    hearing_->is_over = !hears_verdict_;
    return;
  }
  hearing_->by_rank.resize(members_.facts.ranks);
  hearing_->by_rank[0] = own;
  const std::scoped_lock lock(desk_.mutex_);
  desk_.pending_[team_.id()].push_back(hearing_);
}

bool ArgumentCheck::hear_all(Hearing& hearing) const {
  bool has_all = true;
  for (int rank = 1; rank < members_.facts.ranks; ++rank) {
    Signature& signature = hearing.by_rank[rank];
    if (!signature.empty()) continue;
    if (const auto letter = team_.context().mail().take(members_.members[rank], team_.id())) {
      signature.resize(letter->size() / sizeof signature[0]);
      std::memcpy(signature.data(), letter->data(), letter->size());
    }
    has_all &= !signature.empty();
  }
  return has_all;
}

// The verdict is an empty letter, or the kind of failure.
void ArgumentCheck::judge(Hearing& hearing) const {
  const bool has_begun = std::ranges::any_of(
      hearing.by_rank, [](const Signature& signature) { return form_of(signature) == Form::nonblocking; });
  hearing.is_over = true;
  std::string verdict;
  if (const auto disagreement = find_disagreement(hearing.by_rank)) {
    give_last_notice(fmt::format("the ranks of {} disagree: {}", name_of_team(team_), disagreement->what()));
    if (has_begun) team_.context().transport().abort_job();
    hearing.failure = disagreement->kind;
    verdict = static_cast<char>(disagreement->kind);
  }
  for (int rank = 1; !has_begun && rank < members_.facts.ranks; ++rank)
    team_.context().mail().post(members_.members[rank], team_.id(), verdict);
}

bool ArgumentCheck::is_over() {
  const std::scoped_lock lock(desk_.mutex_);
  if (hearing_->is_over) return true;
  team_.context().mail().fetch();
  if (members_.rank != 0) {
    const auto verdict = team_.context().mail().take(members_.members[0], team_.id());
    if (verdict && !verdict->empty())
      hearing_->failure = static_cast<team::CallError::Kind>(verdict->front());
    return hearing_->is_over = verdict.has_value();
  }
  // Each rank's signatures arrive in the order of its calls, so earlier calls are heard first.
  auto& pending = desk_.pending_.at(team_.id());
  for (; !hearing_->is_over && hear_all(*pending.front()); pending.pop_front()) judge(*pending.front());
  if (pending.empty()) desk_.pending_.erase(team_.id());
  return hearing_->is_over;
}

void ArgumentCheck::wait() {
  for (engine::Waiter waiter = team_.queue().waiter(); !is_over();) waiter.pause();
  if (hearing_->failure) throw team::CallError(*hearing_->failure, "");
}

std::string ArgumentCheck::missing_ranks() {
  const std::scoped_lock lock(desk_.mutex_);
  if (hearing_->is_over && (members_.rank == 0 || hears_verdict_)) return "";
  if (members_.rank != 0) return "rank 0, or for ranks that it awaits";
  const std::vector<Signature>& by_rank = desk_.pending_.at(team_.id()).front()->by_rank;
  std::vector<int> missing;
  for (int rank = 0; rank < members_.facts.ranks; ++rank) {
    if (by_rank[rank].empty()) missing.push_back(rank);
  }
  return missing.empty() ? "" : name_ranks(missing);
}

}  // namespace colltool::observe
