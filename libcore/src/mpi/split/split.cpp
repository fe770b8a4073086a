// A rank cannot tell what the others passed, so every split starts with one small reduction. After it, a
// hint that the communicator has seen before costs one MPI_Comm_split.
#include "mpi/split/split.hpp"

#include <array>
#include <map>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "mpi/errors.hpp"
#include "mpi/split/exchange.hpp"
#include "mpi/split/wish.hpp"

namespace colltool::mpi {
namespace {

using WishKind = SplitWish::Kind;

thread_local SplitOutcome latest_outcome;

// What all ranks together asked for.
class SplitPoll {
 public:
  SplitPoll(MPI_Comm comm, const SplitWish& wish) {
    std::array<uint64_t, 3> own = {uint64_t{1} << static_cast<int>(wish.kind)};
    if (wish.kind != WishKind::undefined) own = {own[0], wish.digest(), ~wish.digest()};
    check(host.Allreduce(own.data(), all_.data(), 3, MPI_UINT64_T, MPI_BOR, comm), "comparing split hints");
  }

  bool has(WishKind kind) const { return (all_[0] >> static_cast<int>(kind) & 1) != 0; }
  bool is_unanimous() const { return (all_[1] & all_[2]) == 0; }

 private:
  std::array<uint64_t, 3> all_{};
};

// Bindings and descriptions are read once, so an outcome holds as long as its communicator.
using KnownOutcomes = std::map<uint64_t, SplitOutcome>;

KnownOutcomes& known_outcomes(MPI_Comm comm) {
  static const int keyval = [] {
    const auto copy = [](MPI_Comm, int, void*, void*, void*, int* copied) {
      *copied = 0;
      return MPI_SUCCESS;
    };
    const auto forget = [](MPI_Comm, int, void* known, void*) {
      delete static_cast<KnownOutcomes*>(known);
      return MPI_SUCCESS;
    };
    int created = MPI_KEYVAL_INVALID;
    check(host.Comm_create_keyval(copy, forget, &created, nullptr), "MPI_Comm_create_keyval");
    return created;
  }();
  void* known = nullptr;
  int found = 0;
  check(host.Comm_get_attr(comm, keyval, &known, &found), "MPI_Comm_get_attr");
  if (found == 0) check(host.Comm_set_attr(comm, keyval, known = new KnownOutcomes), "MPI_Comm_set_attr");
  return *static_cast<KnownOutcomes*>(known);
}

const SplitOutcome& outcome_for(MPI_Comm comm, const SplitWish& wish) {
  KnownOutcomes& known = known_outcomes(comm);
  if (const auto found = known.find(wish.digest()); found != known.end()) return found->second;
  SplitOutcome outcome = wish.hint ? outcome_of_hint(comm, *wish.hint) : outcome_unguided(comm);
  // All fail if one does, or the others would go on with groups that lack it.
  const int own = outcome.failed ? 1 : 0;
  int any = 0;
  check(host.Allreduce(&own, &any, 1, MPI_INT, MPI_MAX, comm), "comparing outcomes");
  if (any > own) outcome = {.refusal = {"the split failed on another rank"}, .failed = true};
  return known[wish.digest()] = std::move(outcome);
}

// For hints that are unknown or differ, and for the one that means whole nodes.
int split_without_hint(MPI_Comm comm, const SplitWish& wish, const SplitPoll& poll, int key, MPI_Comm* out) {
  const bool asks_for_nodes =
      poll.is_unanimous() && wish.kind == WishKind::strict && wish.text == shared_memory_resource;
  const std::string why = !poll.is_unanimous() ? "the ranks passed different hints"
                          : wish.text.empty()  ? "there is no hint"
                                               : "the hint '" + printable(wish.text) + "' is unknown here";
  if (asks_for_nodes || !(poll.has(WishKind::strict) || poll.has(WishKind::unguided))) {
    latest_outcome = {.group_name = "the whole node" + (asks_for_nodes ? "" : ", since " + why)};
    return host.Comm_split_type(comm, MPI_COMM_TYPE_SHARED, key, MPI_INFO_NULL, out);
  }
  if (!poll.is_unanimous()) notice("MPI_Comm_split_type gives MPI_COMM_NULL, since " + why);
  latest_outcome = {.refusal = {why}};
  *out = MPI_COMM_NULL;
  return MPI_SUCCESS;
}

int split_as_wished(MPI_Comm comm, const SplitWish& wish, const SplitPoll& poll, int key, MPI_Comm* out) {
  ScopedComm takers;
  if (poll.has(WishKind::undefined)) {
    const bool takes_part = wish.kind != WishKind::undefined;
    check(host.Comm_split(comm, takes_part ? 0 : MPI_UNDEFINED, 0, &takers.comm), "MPI_Comm_split");
    latest_outcome = {.refusal = {"the rank asked for no communicator"}};
    *out = MPI_COMM_NULL;
    if (!takes_part) return MPI_SUCCESS;
    comm = takers.comm;
  }
  if (!poll.is_unanimous() || (!wish.hint && wish.kind != WishKind::unguided))
    return split_without_hint(comm, wish, poll, key, out);
  latest_outcome = outcome_for(comm, wish);
  const int code = host.Comm_split(comm, latest_outcome.color, key, out);
  if (latest_outcome.failed) throw Error(latest_outcome.refusal.reason);
  return code;
}

bool is_intracommunicator(MPI_Comm comm) {
  int is_inter = 1;
  return comm != MPI_COMM_NULL && host.Comm_test_inter(comm, &is_inter) == MPI_SUCCESS && is_inter == 0;
}

int report_split_failure(MPI_Comm comm, const char* message, int code) {
  latest_outcome = {.refusal = {message}, .failed = true};
  notice(message);
  return raise(comm, code);
}

}  // namespace

int comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm* out,
                    decltype(Host::Comm_split_type) pass_on) noexcept {
  try {
    latest_outcome = {.group_name = "the host MPI made this split"};
    if (out == nullptr || !is_intracommunicator(comm)) return pass_on(comm, split_type, key, info, out);
    const SplitWish wish = wish_from_info(split_type, info);
    const SplitPoll poll(comm, wish);
    if (!poll.has(WishKind::lenient) && !poll.has(WishKind::strict) && !poll.has(WishKind::unguided))
      return pass_on(comm, split_type, key, info, out);
    const int code = split_as_wished(comm, wish, poll, key, out);
    if (!latest_outcome.level.empty() && info != MPI_INFO_NULL)
      host.Info_set(info, resource_type_key, latest_outcome.level.c_str());
    return code;
  } catch (const std::exception& error) {
    return report_split_failure(comm, error.what(), MPI_ERR_OTHER);
  }
}

int comm_split_by_hint(MPI_Comm comm, const char* hint, int key, MPI_Comm* out) noexcept {
  if (out != nullptr) *out = MPI_COMM_NULL;
  if (!is_intracommunicator(comm))
    return report_split_failure(comm, "colltool_comm_split needs an intracommunicator", MPI_ERR_COMM);
  if (out == nullptr) return report_split_failure(comm, "colltool_comm_split: newcomm is NULL", MPI_ERR_ARG);
  try {
    const SplitWish wish = hint != nullptr
                               ? SplitWish{WishKind::lenient, hint, process_strategies().find(hint)}
                               : SplitWish{WishKind::undefined};
    return split_as_wished(comm, wish, SplitPoll(comm, wish), key, out);
  } catch (const std::exception& error) {
    return report_split_failure(comm, error.what(), MPI_ERR_OTHER);
  }
}

const SplitOutcome& last_split_outcome() { return latest_outcome; }

}  // namespace colltool::mpi
