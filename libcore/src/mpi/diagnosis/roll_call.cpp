#include "mpi/diagnosis/roll_call.hpp"

#include <fmt/format.h>

#include <mutex>
#include <thread>

#include "base/notice.hpp"
#include "mpi/diagnosis/mail.hpp"

namespace colltool::mpi {

struct Answers {
  std::vector<Signature> by_rank;  // on rank 0; empty where not heard yet
  std::optional<int> verdict;
};

namespace {

std::mutex roll_call_mutex;  // for the mail, all Answers, and each communicator's list of them

void say_before_the_end(const std::string& error) {
  notice("error: " + error);
  std::this_thread::sleep_for(
      std::chrono::milliseconds(200));  // The launcher drops what it has not read yet.
}

}  // namespace

RollCall::RollCall(Communicator& communicator, Signature own)
    : communicator_(communicator.shared_from_this()),
      own_(std::move(own)),
      answers_(std::make_shared<Answers>()) {
  const colltool_shape& shape = team().shape;
  auto& open = communicator.workspace().open_roll_calls;
  const std::scoped_lock lock(roll_call_mutex);
  if (shape.rank == 0) {
    answers_->by_rank.resize(shape.ranks);
    answers_->by_rank[0] = own_;
    open.push_back(answers_);
  } else {
    post_numbers(communicator, 0, own_);
    if (form_of(own_) == Form::nonblocking) answers_->verdict = MPI_SUCCESS;
  }
}

std::string RollCall::place() const {
  if (communicator_->handle() == MPI_COMM_WORLD) return "MPI_COMM_WORLD";
  return fmt::format("a communicator of {} ranks whose rank 0 is rank {} of the job", team().shape.ranks,
                     team().members[0]);
}

void RollCall::judge(Answers& answers) const {
  const bool has_begun = std::ranges::any_of(
      answers.by_rank, [](const Signature& signature) { return form_of(signature) == Form::nonblocking; });
  answers.verdict = MPI_SUCCESS;
  if (const auto disagreement = find_disagreement(answers.by_rank)) {
    say_before_the_end(fmt::format("the ranks of {} disagree: {}", place(), disagreement->what()));
    if (has_begun) host.Abort(MPI_COMM_WORLD, 1);
    answers.verdict = disagreement->code;
  }
  for (int rank = 1; !has_begun && rank < team().shape.ranks; ++rank)
    post_numbers(*communicator_, rank, {*answers.verdict});
}

bool RollCall::is_over() {
  const std::scoped_lock lock(roll_call_mutex);
  if (team().shape.rank != 0 && !answers_->verdict) {
    if (const auto reply = collect_numbers(*communicator_, 0); !reply.empty())
      answers_->verdict = static_cast<int>(reply[0]);
  }
  // Each rank's signatures arrive in the order of its calls, so earlier calls are heard first.
  auto& open = communicator_->workspace().open_roll_calls;
  for (; !answers_->verdict && !open.empty(); open.pop_front()) {
    std::vector<Signature>& by_rank = open.front()->by_rank;
    bool has_all = true;
    for (int rank = 1; rank < team().shape.ranks; ++rank) {
      if (by_rank[rank].empty()) by_rank[rank] = collect_numbers(*communicator_, rank);
      has_all &= !by_rank[rank].empty();
    }
    if (!has_all) break;
    judge(*open.front());
  }
  return answers_->verdict.has_value();
}

void RollCall::enforce_time_out(std::chrono::steady_clock::time_point since) const {
  using namespace std::chrono;
  static const int64_t limit = process_settings().number("timeout");
  const bool is_first = team().shape.rank == 0;
  const seconds grace(is_first ? 0 : 2);  // Rank 0 knows more, so it speaks first if it can.
  if (limit == 0 || duration_cast<seconds>(steady_clock::now() - since) - grace < seconds(limit)) return;
  std::string awaited = "rank 0, or for ranks that it awaits";
  if (const std::scoped_lock lock(roll_call_mutex); is_first && answers_->verdict) {
    awaited = "ranks that have started it but do not let it progress";
  } else if (is_first) {
    const std::vector<Signature>& by_rank = communicator_->workspace().open_roll_calls.front()->by_rank;
    std::vector<int> missing;
    for (int rank = 0; rank < team().shape.ranks; ++rank) {
      if (by_rank[rank].empty()) missing.push_back(rank);
    }
    awaited = name_ranks(missing);
  }
  say_before_the_end(
      fmt::format("{} on {} has waited {} s for {}", call_name(own_), place(), limit, awaited));
  host.Abort(MPI_COMM_WORLD, 1);
}

void RollCall::hold(Communicator& communicator, Signature own) {
  RollCall roll_call(communicator, std::move(own));
  const auto since = std::chrono::steady_clock::now();
  for (engine::Waiter waiter = communicator.make_waiter(); !roll_call.is_over(); waiter.pause())
    roll_call.enforce_time_out(since);
  if (*roll_call.answers_->verdict != MPI_SUCCESS) throw MpiError(*roll_call.answers_->verdict, "");
}

}  // namespace colltool::mpi
