#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>

#include "mpi/call.hpp"
#include "mpi/exchange.hpp"
#include "mpi/probation.hpp"
#include "mpi/runtime.hpp"
#include "team/team.hpp"

namespace colltool::mpi {

// Our attribute on one of the program's communicators. Pending requests keep it alive after that is freed.
class Communicator : public std::enable_shared_from_this<Communicator> {
 public:
  // Takes no lock and calls no MPI, but may miss.
  [[gnu::always_inline]] static Communicator* cached(MPI_Comm comm) {
    const CacheEntry& entry = cache_[handle_index<cache_bits>(comm)];
    if (entry.comm.load(std::memory_order_acquire) != comm) return nullptr;
    Communicator* found = entry.communicator.load(std::memory_order_acquire);
    return entry.comm.load(std::memory_order_relaxed) == comm ? found : nullptr;  // unless evicted meanwhile
  }
  // Null if no constructor that we saw made `comm`, and no call has set it up.
  static Communicator* find(MPI_Comm comm);

  struct Admission {
    Communicator* communicator = nullptr;  // with its team made; or null, and then:
    const char* refusal = nullptr;
  };
  // For a call. An unknown communicator is set up, unless that needs to wait and may not.
  [[gnu::always_inline]] static Admission admit(MPI_Comm comm, bool may_wait) {
    Communicator* known = cached(comm);
    if (known != nullptr && known->call.team != nullptr) [[likely]]
      return {known};
    return admit_uncached(comm, may_wait);
  }
  // The same for a blocking collective, which may also be refused on probation.
  template <typename MakeArguments>
  [[gnu::always_inline]] static Admission admit_blocking(MPI_Comm comm, MakeArguments make_arguments) {
    Communicator* known = cached(comm);
    if (known != nullptr && known->is_settled_) [[likely]]
      return {known};
    return admit_unsettled(make_arguments());
  }
  // As `admit`, but throws Error unless colltool serves it.
  static Communicator& served(MPI_Comm comm);

  // For an intracommunicator: whether all its ranks are known to run colltool with the same settings.
  static bool lies_within_job(MPI_Comm comm);

  // Gives `comm` a context that was made on it.
  static Communicator& attach(MPI_Comm comm, std::shared_ptr<team::Context> context);
  // Leaves all calls on `comm` to the host MPI. `why` lasts.
  static Communicator& refuse(MPI_Comm comm, const char* why);
  // After a blocking constructor that is collective over `parent`, and makes no duplicate. `child` may be
  // null.
  static void note_child(MPI_Comm parent, MPI_Comm child);
  // After any blocking constructor.
  static void prepare_new(MPI_Comm comm);
  static void forget_all();
  // Those of the context that the program holds, and that have a team.
  static std::vector<Communicator*> with_teams_in(const team::Context& context);

  // While one lives, this thread's calls on `comm` go to the host MPI. The program's delete callbacks may
  // make collective calls, when MPI may have dropped our attribute and would never delete a new one.
  class Freeing {
   public:
    explicit Freeing(MPI_Comm comm);
    Freeing(const Freeing&) = delete;
    Freeing& operator=(const Freeing&) = delete;
    ~Freeing();
    static bool covers(MPI_Comm comm);

   private:
    MPI_Comm comm_;
    const Freeing* outer_;
  };

  // While one lives, this thread duplicates `parent`, also in an MPI whose other constructors copy attributes
  // too.
  class Duplicating {
   public:
    explicit Duplicating(MPI_Comm parent);
    Duplicating(const Duplicating&) = delete;
    Duplicating& operator=(const Duplicating&) = delete;
    ~Duplicating();

   private:
    std::optional<MPI_Comm> outer_;
  };

  Communicator(std::shared_ptr<team::Context> context, std::optional<uint64_t> id, const char* refusal);

  // Why colltool serves no call here, or null. The members below it need it to be null.
  const char* refusal() const { return refusal_; }
  bool has_own_context() const { return has_own_context_; }
  // MPI_COMM_NULL once the program has freed it.
  MPI_Comm handle() const { return exchange_.comm; }
  team::Context& context() const { return *context_; }
  team::Team& team() { return team_ ? *team_ : make_team(); }
  // Null if it has no topology.
  const Neighborhood* neighborhood();
  // Collective: a team of the same ranks whose operations are independent of this one's.
  std::unique_ptr<team::Team> make_independent_team();
  // Collective: agrees on tags now if a nonblocking call, which cannot wait for that, may need them.
  void take_tags_early();

  // If true, the call is for the host MPI, and needs no translation.
  [[gnu::always_inline]] bool skips_to_host(Collective collective, bool is_blocking) {
    if (!call.team->leaves_all_to_host(collective, is_blocking) || runtime.observer != nullptr) return false;
    call.algorithm = nullptr;
    return true;
  }

  // For each blocking call in turn. Its `team` is set once there is one, and its `algorithm` also tells what
  // served the latest call of another form.
  Call call;
  colltool_driver driver = runtime.driver;

 private:
  struct CacheEntry {
    std::atomic<MPI_Comm> comm;
    std::atomic<Communicator*> communicator;
  };
  static constexpr int cache_bits = 10;
  static std::array<CacheEntry, 1 << cache_bits> cache_;

  static Admission admit_uncached(MPI_Comm comm, bool may_wait);
  static Admission admit_unsettled(const Arguments& arguments);
  static int keyval();
  static int copy_attribute(MPI_Comm, int, void*, void* parent, void* child, int* flag);
  static Communicator& set_attribute(MPI_Comm comm, std::shared_ptr<Communicator> communicator);
  static Communicator* set_up(MPI_Comm comm, bool may_wait);
  std::shared_ptr<Communicator> make_child(bool is_counted);
  bool agree_on_id(bool may_wait);
  void keep(std::shared_ptr<Communicator> self);
  void note_handle(MPI_Comm comm);
  void forget();
  team::Team& make_team();

  bool is_settled_ = false;  // It has a team, and no probation.
  Probation probation_;
  std::shared_ptr<team::Context> context_;
  Exchange exchange_{MPI_COMM_NULL};
  std::shared_ptr<const team::Membership> membership_;
  std::optional<Neighborhood> neighborhood_;
  std::unique_ptr<team::Team> team_;
  std::shared_ptr<Communicator> self_;  // the attribute's reference
  const char* refusal_;
  std::optional<uint64_t> id_;  // agreed at its first blocking call, unless its parent counted it
  size_t live_index_ = 0;
  uint64_t children_ = 0;
  int processes_ = 0;  // of its parent, if it is a duplicate
  bool has_own_context_ = false;
};

}  // namespace colltool::mpi
