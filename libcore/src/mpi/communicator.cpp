#include "mpi/communicator.hpp"

#include "base/hash.hpp"
#include "mpi/attributes.hpp"
#include "mpi/errors.hpp"
#include "mpi/group.hpp"
#include "mpi/transport.hpp"

namespace colltool::mpi {
namespace {

constexpr const char* ranks_are_threads = "its ranks are threads";

// Those that the program has not freed. The lock also guards writes to the cache.
struct LiveCommunicators {
  node::SpinLock lock;
  std::vector<Communicator*> all;
};

LiveCommunicators& live() {
  static LiveCommunicators communicators;
  return communicators;
}

thread_local const Communicator::Freeing* innermost_freeing = nullptr;
thread_local std::optional<MPI_Comm> being_duplicated;

// The attributes of an earlier one point to nothing.
bool is_this_life(void* life) { return reinterpret_cast<uintptr_t>(life) == runtime.life; }

// Why the communicator's group does not tell its members, or null.
const char* why_group_misleads(MPI_Comm comm) {
  const int surplus = Group(comm).size() - Exchange(comm).ranks();
  if (surplus < 0) return ranks_are_threads;
  // MPICH 5.0 leaves a grid or graph that is smaller than its parent with the parent's group.
  return surplus > 0 ? "the host MPI gives the communicator a group of another size" : nullptr;
}

// The context ranks of a group's members, or nothing if one of them is outside.
std::optional<plan::Sequence> context_ranks_of(const Group& group, const team::Context& context) {
  const auto ranks = group.ranks_in(Group(static_cast<const Transport&>(context.transport()).comm()));
  return ranks ? std::optional(context.stored(*ranks)) : std::nullopt;
}

}  // namespace

std::array<Communicator::CacheEntry, 1 << Communicator::cache_bits> Communicator::cache_{};

Communicator::Communicator(std::shared_ptr<team::Context> context, std::optional<uint64_t> id,
                           const char* refusal)
    : context_(std::move(context)), refusal_(context_ ? context_->refusal() : refusal), id_(id) {}

// Duplicates are seen through this callback, so that they need no preload and no communication: all ranks
// count a communicator's children alike. Where other constructors call it too, perhaps on some ranks only,
// the child inherits just the context, unless the preload says that it is a duplicate.
int Communicator::copy_attribute(MPI_Comm comm, int /*keyval*/, void* life, void* parent, void* child,
                                 int* flag) {
  *flag = 0;
  auto* original = static_cast<Communicator*>(parent);
  if (!is_this_life(life) || !original->context_) return MPI_SUCCESS;
  return code_or_exception([&] {
    const bool is_duplicate = runtime.only_duplicates_inherit || being_duplicated == comm;
    const std::shared_ptr<Communicator> made = original->make_child(/*is_counted=*/is_duplicate);
    if (is_duplicate) {
      made->membership_ = original->membership_;
      made->processes_ = original->processes_ != 0 ? original->processes_ : Exchange(comm).ranks();
    }
    made->keep(made);
    *static_cast<void**>(child) = made.get();
    *flag = 1;
    return MPI_SUCCESS;
  });
}

// MPI deletes an attribute before it reuses the handle.
int Communicator::keyval() {
  static Keyval keyval;
  const auto delete_attribute = [](MPI_Comm, int, void* value, void* life) {
    if (is_this_life(life)) static_cast<Communicator*>(value)->forget();
    return MPI_SUCCESS;
  };
  return keyval.get([&](int* key) {
    return host.Comm_create_keyval(copy_attribute, delete_attribute, key,
                                   reinterpret_cast<void*>(runtime.life));
  });
}

std::shared_ptr<Communicator> Communicator::make_child(bool is_counted) {
  auto child = std::make_shared<Communicator>(context_, std::nullopt, nullptr);
  if (is_counted && id_) {
    child->id_ = hash_combine(*id_, ++children_);
    // Not where the user chooses or checks, nor where the host MPI would wait without yielding.
    child->probation_ = probation_.of_child(
        children_, refusal_ == nullptr && context_->has_only_default_rules() &&
                       context_->abilities().uses_only_mpi && !context_->conditions().oversubscribed &&
                       !runtime.observers->needs_teams() && !runtime.sums_exactly);
  }
  child->driver = driver;
  return child;
}

void Communicator::keep(std::shared_ptr<Communicator> self) {
  self_ = std::move(self);
  const std::scoped_lock lock(live().lock);
  live_index_ = live().all.size();
  live().all.push_back(this);
}

void Communicator::note_handle(MPI_Comm comm) {
  const int ranks = processes_ != 0 ? Exchange(comm).ranks() : 0;
  const std::scoped_lock lock(live().lock);
  if (exchange_.comm != comm) {
    exchange_.comm = comm;
    // MPICH's thread communicator is made as a duplicate.
    if (ranks != processes_) refusal_ = ranks_are_threads;
  }
  CacheEntry& entry = cache_[handle_index<cache_bits>(comm)];
  entry.comm.store(MPI_COMM_NULL, std::memory_order_relaxed);
  entry.communicator.store(this, std::memory_order_release);
  entry.comm.store(comm, std::memory_order_release);
}

void Communicator::forget() {
  const std::shared_ptr<Communicator> last_reference = std::move(self_);  // goes after the lock
  const std::scoped_lock lock(live().lock);
  (live().all[live_index_] = live().all.back())->live_index_ = live_index_;
  live().all.pop_back();
  CacheEntry& entry = cache_[handle_index<cache_bits>(std::exchange(exchange_.comm, MPI_COMM_NULL))];
  if (entry.communicator.load(std::memory_order_relaxed) == this)
    entry.communicator.store(nullptr, std::memory_order_relaxed);
}

Communicator::Freeing::Freeing(MPI_Comm comm) : comm_(comm), outer_(std::exchange(innermost_freeing, this)) {
  const std::scoped_lock lock(live().lock);
  CacheEntry& entry = cache_[handle_index<cache_bits>(comm)];
  if (entry.comm.load(std::memory_order_relaxed) == comm)
    entry.communicator.store(nullptr, std::memory_order_relaxed);
}

Communicator::Freeing::~Freeing() { innermost_freeing = outer_; }

bool Communicator::Freeing::covers(MPI_Comm comm) {
  const Freeing* freeing = innermost_freeing;
  while (freeing != nullptr && freeing->comm_ != comm) freeing = freeing->outer_;
  return freeing != nullptr;
}

Communicator::Duplicating::Duplicating(MPI_Comm parent) : outer_(std::exchange(being_duplicated, parent)) {}

Communicator::Duplicating::~Duplicating() { being_duplicated = outer_; }

void Communicator::forget_all() {
  while (!live().all.empty()) live().all.back()->forget();
}

std::vector<Communicator*> Communicator::with_teams_in(const team::Context& context) {
  const std::scoped_lock lock(live().lock);
  std::vector<Communicator*> found;
  std::ranges::copy_if(live().all, std::back_inserter(found), [&](const Communicator* one) {
    return one->context_.get() == &context && one->team_;
  });
  return found;
}

Communicator& Communicator::set_attribute(MPI_Comm comm, std::shared_ptr<Communicator> communicator) {
  Communicator& result = *communicator;
  check(host.Comm_set_attr(comm, keyval(), &result), "MPI_Comm_set_attr");
  result.keep(std::move(communicator));
  result.note_handle(comm);
  return result;
}

Communicator* Communicator::find(MPI_Comm comm) {
  if (Communicator* known = cached(comm)) return known;
  if (!runtime.is_active || comm == MPI_COMM_NULL || Freeing::covers(comm)) return nullptr;
  Communicator* communicator = nullptr;
  int found = 0;
  if (host.Comm_get_attr(comm, keyval(), &communicator, &found) != MPI_SUCCESS || found == 0) return nullptr;
  communicator->note_handle(comm);
  return communicator;
}

Communicator& Communicator::refuse(MPI_Comm comm, const char* why) {
  return set_attribute(comm, std::make_shared<Communicator>(nullptr, 0, why));
}

Communicator* Communicator::set_up(MPI_Comm comm, bool may_wait) {
  int is_inter = 0;
  if (!runtime.is_active || comm == MPI_COMM_NULL || Freeing::covers(comm) ||
      host.Comm_test_inter(comm, &is_inter) != MPI_SUCCESS)
    return nullptr;
  if (is_inter != 0) return &refuse(comm, "it is an intercommunicator");
  if (runtime.world == nullptr || (Exchange(comm).ranks() > 1 && !may_wait)) return nullptr;
  if (runtime.world->refusal() != nullptr) return &refuse(comm, runtime.world->refusal());
  // Every member sees an outsider if any does. Outsiders may not have colltool, so nothing can be agreed.
  if (!context_ranks_of(Group(comm), *runtime.world))
    return &refuse(comm, "the communicator reaches outside MPI_COMM_WORLD");
  return &set_attribute(
      comm, std::make_shared<Communicator>(runtime.world->shared_from_this(), std::nullopt, nullptr));
}

// False if that would have to wait, and may not.
bool Communicator::agree_on_id(bool may_wait) {
  if (id_ || refusal_ != nullptr) return true;
  if (!may_wait && exchange_.ranks() > 1) return false;
  uint64_t id = node::random_word();
  exchange_.broadcast(std::as_writable_bytes(std::span(&id, 1)));
  id_ = id;
  return true;
}

Communicator::Admission Communicator::admit_uncached(MPI_Comm comm, bool may_wait) {
  Communicator* communicator = find(comm);
  if (communicator == nullptr) communicator = set_up(comm, may_wait);
  if (communicator != nullptr && communicator->refusal_ == nullptr && !communicator->membership_)
    communicator->refusal_ = why_group_misleads(comm);
  if (communicator == nullptr || !communicator->agree_on_id(may_wait)) {
    return {.refusal = may_wait ? "colltool is not set up for the communicator"
                                : "no blocking call has set the communicator up yet"};
  }
  if (communicator->refusal_ != nullptr) return {.refusal = communicator->refusal_};
  communicator->team();
  return {communicator};
}

Communicator::Admission Communicator::admit_unsettled(const Arguments& arguments) {
  Communicator* known = find(arguments.comm);
  if (known != nullptr && !known->probation_.is_over()) {
    // Some ranks may not even intercept a disabled call, so it counts on none.
    const bool is_disabled = known->context().is_disabled(arguments.collective, /*is_blocking=*/true);
    if (is_disabled || known->probation_.leaves_to_host(arguments)) {
      known->call.algorithm = nullptr;
      return {.refusal = is_disabled ? team::disabled_note : Probation::note};
    }
  }
  const Admission admission = admit(arguments.comm, /*may_wait=*/true);
  if (admission.communicator != nullptr) admission.communicator->is_settled_ = true;
  return admission;
}

bool Communicator::lies_within_job(MPI_Comm comm) {
  return runtime.world != nullptr && runtime.world->are_settings_equal() &&
         why_group_misleads(comm) != ranks_are_threads && context_ranks_of(Group(comm), *runtime.world);
}

Communicator& Communicator::served(MPI_Comm comm) {
  const auto [communicator, refusal] = admit(comm, /*may_wait=*/true);
  if (communicator != nullptr) return *communicator;
  if (find(comm) == nullptr)
    throw MpiError(MPI_ERR_COMM, "colltool is not set up for this communicator; call colltool_init first");
  throw MpiError(MPI_ERR_COMM, std::string("colltool does not serve this communicator: ") + refusal);
}

Communicator& Communicator::attach(MPI_Comm comm, std::shared_ptr<team::Context> context) {
  const uint64_t id = context->id();
  Communicator& communicator =
      set_attribute(comm, std::make_shared<Communicator>(std::move(context), id, nullptr));
  communicator.has_own_context_ = true;
  return communicator;
}

void Communicator::note_child(MPI_Comm parent, MPI_Comm child) {
  Communicator* known = find(parent);
  if (known == nullptr || !known->context_ || known->refusal_ == ranks_are_threads) return;
  std::shared_ptr<Communicator> made = known->make_child(/*is_counted=*/true);
  if (child != MPI_COMM_NULL) set_attribute(child, std::move(made));
}

void Communicator::prepare_new(MPI_Comm comm) {
  Communicator* known = runtime.is_thread_multiple ? find(comm) : nullptr;
  if (known == nullptr || known->refusal_ != nullptr) return;
  const team::Context& context = known->context();
  if (context.abilities().threads_may_message && context.may_plan(context.layout().nodes()) &&
      admit(comm, /*may_wait=*/true).communicator != nullptr)
    known->take_tags_early();
}

void Communicator::take_tags_early() {
  if (context_->may_plan(team().membership()->facts.nodes)) team().agree_on_tags();
}

team::Team& Communicator::make_team() {
  if (!membership_) {
    const plan::Sequence members = has_own_context_ ? plan::Sequence::counting(context_->ranks())
                                                    : context_ranks_of(Group(handle()), *context_).value();
    membership_ =
        std::make_shared<const team::Membership>(*context_, members, rules::Level::global_communicator);
  }
  team_ = std::make_unique<team::Team>(*context_, membership_, id_.value(), &exchange_);
  if (handle() == MPI_COMM_WORLD) team_->name = "MPI_COMM_WORLD";
  team_->is_one_of_many = probation_.is_one_of_many();
  call.rank = membership_->rank;
  call.ranks = membership_->facts.ranks;
  call.team = team_.get();
  return *team_;
}

const Neighborhood* Communicator::neighborhood() {
  if (!neighborhood_) neighborhood_ = Neighborhood::of(handle());
  return neighborhood_ ? &*neighborhood_ : nullptr;
}

std::unique_ptr<team::Team> Communicator::make_independent_team() {
  auto made = std::make_unique<team::Team>(*context_, team().membership(),
                                           hash_combine(id_.value(), ++children_), &exchange_);
  made->name = team_->name;
  made->is_one_of_many = probation_.of_child(children_, /*is_allowed=*/false).is_one_of_many();
  return made;
}

}  // namespace colltool::mpi
