// A rank cannot tell what the others passed, so every split starts with one small reduction. After it, a
// hint that the communicator has seen before costs one MPI_Comm_split.
#include "mpi/split/split.hpp"

#include <array>
#include <map>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/per_thread.hpp"
#include "base/text.hpp"
#include "mpi/attributes.hpp"
#include "mpi/errors.hpp"
#include "mpi/split/criterion.hpp"
#include "mpi/split/exchange.hpp"

namespace colltool::mpi {
namespace {

using CriterionKind = SplitCriterion::Kind;

SplitOutcome& latest_outcome() { return PerThread<SplitOutcome>::get(); }

// What all ranks together asked for.
class SplitPoll {
 public:
  SplitPoll(MPI_Comm comm, const SplitCriterion& criterion) {
    std::array<uint64_t, 3> own = {uint64_t{1} << static_cast<int>(criterion.kind)};
    if (criterion.kind != CriterionKind::undefined) own = {own[0], criterion.digest(), ~criterion.digest()};
    check(host.Allreduce(own.data(), all_.data(), 3, MPI_UINT64_T, MPI_BOR, comm), "comparing split hints");
  }

  bool has(CriterionKind kind) const { return (all_[0] >> static_cast<int>(kind) & 1) != 0; }
  // One rank that we do not understand sends all to the host.
  bool is_for_host() const {
    using enum CriterionKind;
    return has(foreign) || !(has(lenient) || has(strict) || has(unguided));
  }
  bool is_unanimous() const { return (all_[1] & all_[2]) == 0; }

 private:
  std::array<uint64_t, 3> all_{};
};

// Bindings and descriptions are read once, so an outcome holds as long as its communicator.
using KnownOutcomes = std::map<uint64_t, SplitOutcome>;

KnownOutcomes& known_outcomes(MPI_Comm comm) {
  static Keyval outcomes_key;
  const auto forget = [](MPI_Comm, int, void* outcomes, void*) {
    delete static_cast<KnownOutcomes*>(outcomes);
    return MPI_SUCCESS;
  };
  const int keyval =
      outcomes_key.get([&](int* key) { return host.Comm_create_keyval(never_copy, forget, key, nullptr); });
  void* known = nullptr;
  int found = 0;
  check(host.Comm_get_attr(comm, keyval, &known, &found), "MPI_Comm_get_attr");
  if (found == 0) check(host.Comm_set_attr(comm, keyval, known = new KnownOutcomes), "MPI_Comm_set_attr");
  return *static_cast<KnownOutcomes*>(known);
}

const SplitOutcome& outcome_for(MPI_Comm comm, const SplitCriterion& criterion) {
  KnownOutcomes& known = known_outcomes(comm);
  if (const auto found = known.find(criterion.digest()); found != known.end()) return found->second;
  SplitOutcome outcome = criterion.hint ? outcome_of_hint(comm, *criterion.hint) : outcome_unguided(comm);
  // All fail if one does, or the others would go on with groups that lack it.
  const int own = outcome.failed ? 1 : 0;
  int any = 0;
  check(host.Allreduce(&own, &any, 1, MPI_INT, MPI_MAX, comm), "comparing outcomes");
  if (any > own) outcome = {.refusal = {"the split failed on another rank"}, .failed = true};
  return known[criterion.digest()] = std::move(outcome);
}

// For hints that are unknown or differ, and for the one that means whole nodes.
int split_without_hint(MPI_Comm comm, const SplitCriterion& criterion, const SplitPoll& poll, int key,
                       MPI_Comm* out) {
  const bool asks_for_nodes = poll.is_unanimous() && criterion.kind == CriterionKind::strict &&
                              criterion.text == shared_memory_resource;
  const std::string why = !poll.is_unanimous() ? "the ranks passed different hints"
                          : criterion.text.empty()
                              ? "there is no hint"
                              : "the hint '" + printable(criterion.text) + "' is unknown here";
  if (asks_for_nodes || !(poll.has(CriterionKind::strict) || poll.has(CriterionKind::unguided))) {
    latest_outcome() = {.group_name = "the whole node" + (asks_for_nodes ? "" : ", since " + why)};
    return host.Comm_split_type(comm, MPI_COMM_TYPE_SHARED, key, MPI_INFO_NULL, out);
  }
  if (!poll.is_unanimous()) notice("MPI_Comm_split_type gives MPI_COMM_NULL, since " + why);
  latest_outcome() = {.refusal = {why}};
  *out = MPI_COMM_NULL;
  return MPI_SUCCESS;
}

int split_by_criterion(MPI_Comm comm, const SplitCriterion& criterion, const SplitPoll& poll, int key,
                       MPI_Comm* out) {
  ScopedComm takers;
  if (poll.has(CriterionKind::undefined)) {
    const bool takes_part = criterion.kind != CriterionKind::undefined;
    check(host.Comm_split(comm, takes_part ? 0 : MPI_UNDEFINED, 0, &takers.comm), "MPI_Comm_split");
    latest_outcome() = {.refusal = {"the rank asked for no communicator"}};
    *out = MPI_COMM_NULL;
    if (!takes_part) return MPI_SUCCESS;
    comm = takers.comm;
  }
  if (!poll.is_unanimous() || (!criterion.hint && criterion.kind != CriterionKind::unguided))
    return split_without_hint(comm, criterion, poll, key, out);
  latest_outcome() = outcome_for(comm, criterion);
  const int code = host.Comm_split(comm, latest_outcome().color, key, out);
  if (latest_outcome().failed) throw Error(latest_outcome().refusal.reason);
  return code;
}

bool is_intracommunicator(MPI_Comm comm) {
  int is_inter = 1;
  return comm != MPI_COMM_NULL && host.Comm_test_inter(comm, &is_inter) == MPI_SUCCESS && is_inter == 0;
}

void record_failure(const char* message) {
  latest_outcome() = {.refusal = {message}, .failed = true};
  notice(message);
}

int refuse_split(MPI_Comm comm, const char* message, int code) {
  record_failure(message);
  return raise(comm, code);
}

// The program's error handler may throw or jump, from within `split` too. So only our own exceptions are
// caught, and the handler runs after the catch block.
template <typename Split>
int raising_failures(MPI_Comm comm, Split split) {
  int code = MPI_ERR_OTHER;
  try {
    return split();
  } catch (const Error& error) {
    record_failure(error.what());
  } catch (const std::bad_alloc&) {
    code = MPI_ERR_NO_MEM;
  }
  return raise(comm, code);
}

}  // namespace

int comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm* out,
                    decltype(Host::Comm_split_type) pass_on) {
  bool is_for_host = out == nullptr || !is_intracommunicator(comm);
  const int code = raising_failures(comm, [&]() -> int {
    latest_outcome() = {.group_name = "the host MPI made this split"};
    if (is_for_host) return MPI_SUCCESS;
    const SplitCriterion criterion = criterion_from_info(split_type, info);
    const SplitPoll poll(comm, criterion);
    is_for_host = poll.is_for_host();
    if (is_for_host) return MPI_SUCCESS;
    const int split_code = split_by_criterion(comm, criterion, poll, key, out);
    if (!latest_outcome().level.empty() && info != MPI_INFO_NULL)
      host.Info_set(info, resource_type_key, latest_outcome().level.c_str());
    return split_code;
  });
  return code == MPI_SUCCESS && is_for_host ? pass_on(comm, split_type, key, info, out) : code;
}

int comm_split_by_hint(MPI_Comm comm, const char* hint, int key, MPI_Comm* out) {
  if (out != nullptr) *out = MPI_COMM_NULL;
  if (!is_intracommunicator(comm))
    return refuse_split(comm, "colltool_comm_split needs an intracommunicator", MPI_ERR_COMM);
  if (out == nullptr) return refuse_split(comm, "colltool_comm_split: newcomm is NULL", MPI_ERR_ARG);
  return raising_failures(comm, [&] {
    const SplitCriterion criterion =
        hint != nullptr ? SplitCriterion{CriterionKind::lenient, hint, process_strategies().find(hint)}
                        : SplitCriterion{CriterionKind::undefined};
    return split_by_criterion(comm, criterion, SplitPoll(comm, criterion), key, out);
  });
}

const SplitOutcome& last_split_outcome() { return latest_outcome(); }

}  // namespace colltool::mpi
