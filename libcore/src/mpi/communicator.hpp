#pragma once

#include <array>
#include <atomic>
#include <list>
#include <memory>

#include "mpi/call.hpp"
#include "mpi/context.hpp"
#include "mpi/runtime.hpp"
#include "team/team.hpp"

namespace colltool::mpi {

struct Answers;

// What hangs on one of the program's communicators. Pending operations keep it alive after that is freed.
class Communicator : public std::enable_shared_from_this<Communicator> {
 public:
  // Takes no lock and calls no MPI, but may miss.
  static Communicator* cached(MPI_Comm comm) {
    const CacheEntry& entry = cache_[handle_index<cache_bits>(comm)];
    if (entry.comm.load(std::memory_order_acquire) != comm) return nullptr;
    Communicator* found = entry.communicator.load(std::memory_order_acquire);
    return entry.comm.load(std::memory_order_relaxed) == comm ? found : nullptr;  // unless evicted meanwhile
  }
  // Null if no constructor that we saw made `comm`, and no call has set it up.
  static Communicator* find(MPI_Comm comm);
  // Sets up an unknown communicator, unless that needs communication and `may_communicate` is false.
  static Communicator* find_or_set_up(MPI_Comm comm, bool may_communicate);
  // As find_or_set_up, but throws Error unless colltool serves the result.
  static Communicator& served(MPI_Comm comm);

  static Communicator& found_context(MPI_Comm comm, std::shared_ptr<Context> context);
  // After a constructor that is collective over `parent` and copies no attributes. `child` may be null.
  static void note_child(MPI_Comm parent, MPI_Comm child);
  // After any blocking constructor.
  static void prepare_new(MPI_Comm comm);
  static void forget_all();
  // Those of the context that the program holds, and that have a team.
  static std::vector<Communicator*> with_teams_in(const Context& context);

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

  Communicator(std::shared_ptr<Context> context, uint64_t id, const char* refusal);

  // Why colltool serves no call here, or null. The members below it need it to be null.
  const char* refusal() const { return refusal_; }
  uint64_t id() const { return id_; }
  bool founded_context() const { return founded_context_; }
  // MPI_COMM_NULL once the program has freed it.
  MPI_Comm handle() const { return comm_; }
  Context& context() const { return *context_; }
  team::Team& team() { return team_ ? *team_ : make_team(); }
  // Collective: a team of the same ranks whose runs are independent of this one's.
  std::unique_ptr<team::Team> make_independent_team();
  // For a wait that keeps all runs and the host MPI moving.
  engine::Waiter make_waiter() {
    return {*runtime.engine, team().membership()->neighbours, &context_->dispatch().transport()};
  }

  // A bit for each collective that needs nothing but its route; the team then exists.
  uint32_t quick_blocking = 0;
  uint32_t quick_nonblocking = 0;
  // A bit for each collective that goes straight to the host MPI.
  uint32_t native_blocking = 0;
  colltool_shape shape{};
  std::vector<colltool_block> quick_blocks;  // sized once an irregular collective is quick
  const registry::Algorithm* last_algorithm = nullptr;
  colltool_driver driver = runtime.driver;

  struct Workspace {
    // Kept from one blocking call to the next, for their memory.
    Call call;
    engine::Method method;
    std::list<std::shared_ptr<Answers>> open_roll_calls;  // on rank 0, oldest first
  };
  Workspace& workspace();

 private:
  struct CacheEntry {
    std::atomic<MPI_Comm> comm;
    std::atomic<Communicator*> communicator;
  };
  static constexpr int cache_bits = 10;
  static std::array<CacheEntry, 1 << cache_bits> cache_;

  static int keyval();
  static Communicator& hang_on(MPI_Comm comm, std::shared_ptr<Communicator> communicator);
  std::shared_ptr<Communicator> make_child();
  void bind(MPI_Comm comm);
  void unbind();
  team::Team& make_team();

  std::shared_ptr<Context> context_;
  std::unique_ptr<team::Team> team_;
  std::shared_ptr<const team::Membership> membership_;
  std::unique_ptr<Workspace> workspace_;
  std::shared_ptr<Communicator> self_;  // the attribute's reference
  MPI_Comm comm_ = MPI_COMM_NULL;
  const char* refusal_;
  uint64_t id_;
  uint64_t children_ = 0;
  bool founded_context_ = false;
};

}  // namespace colltool::mpi
