#include "mpi/communicator.hpp"

#include <unordered_set>

#include "base/hash.hpp"
#include "mpi/errors.hpp"

namespace colltool::mpi {
namespace {

class CommunicatorTeam : public team::Team {
 public:
  CommunicatorTeam(const Communicator& owner, std::shared_ptr<const team::Membership> members, uint64_t id)
      : Team(owner.context().dispatch(), std::move(members), id), owner_(owner) {}

 private:
  std::vector<int> exchange(int value) override {
    std::vector<int> values(membership()->members.size());
    check(host.Allgather(&value, 1, MPI_INT, values.data(), 1, MPI_INT, owner_.handle()), "MPI_Allgather");
    return values;
  }

  const Communicator& owner_;
};

// Those that hang on a communicator. The mutex also guards writes to the cache.
struct Hung {
  std::mutex mutex;
  std::unordered_set<Communicator*> communicators;
};

thread_local const Communicator::Freeing* innermost_freeing = nullptr;

Hung& hung() {
  static Hung& all = *new Hung;  // Outlives exit handlers.
  return all;
}

}  // namespace

std::array<Communicator::CacheEntry, 1 << Communicator::cache_bits> Communicator::cache_{};

Communicator::Communicator(std::shared_ptr<Context> context, uint64_t id, const char* refusal)
    : context_(std::move(context)), refusal_(refusal), id_(id) {
  if (context_ && !context_->agreement().refusal.empty()) refusal_ = context_->agreement().refusal.c_str();
}

// Duplicates are seen through the copy callback, so that they need no preload and no communication: all
// ranks count a communicator's children alike. MPI deletes an attribute before it reuses the handle.
int Communicator::keyval() {
  static const int key = [] {
    const auto copy = [](MPI_Comm, int, void*, void* parent, void* child, int* flag) {
      *flag = runtime.is_active && static_cast<Communicator*>(parent)->context_ ? 1 : 0;
      if (*flag == 0) return MPI_SUCCESS;
      try {
        const std::shared_ptr<Communicator> made = static_cast<Communicator*>(parent)->make_child();
        made->membership_ = static_cast<Communicator*>(parent)->membership_;
        made->self_ = made;
        const std::scoped_lock lock(hung().mutex);
        hung().communicators.insert(made.get());
        *static_cast<void**>(child) = made.get();
        return MPI_SUCCESS;
      } catch (...) {
        return code_of_exception();
      }
    };
    const auto forget = [](MPI_Comm, int, void* value, void*) {
      if (runtime.is_active) static_cast<Communicator*>(value)->unbind();
      return MPI_SUCCESS;
    };
    int created = 0;
    check(host.Comm_create_keyval(copy, forget, &created, nullptr), "MPI_Comm_create_keyval");
    return created;
  }();
  return key;
}

std::shared_ptr<Communicator> Communicator::make_child() {
  auto child = std::make_shared<Communicator>(context_, hash_combine(id_, ++children_), nullptr);
  child->driver = driver;
  return child;
}

void Communicator::bind(MPI_Comm comm) {
  const std::scoped_lock lock(hung().mutex);
  comm_ = comm;
  CacheEntry& entry = cache_[handle_index<cache_bits>(comm)];
  entry.comm.store(MPI_COMM_NULL, std::memory_order_relaxed);
  entry.communicator.store(this, std::memory_order_release);
  entry.comm.store(comm, std::memory_order_release);
}

void Communicator::unbind() {
  const std::shared_ptr<Communicator> last_reference = std::move(self_);  // goes after the lock
  const std::scoped_lock lock(hung().mutex);
  hung().communicators.erase(this);
  CacheEntry& entry = cache_[handle_index<cache_bits>(std::exchange(comm_, MPI_COMM_NULL))];
  if (entry.communicator.load(std::memory_order_relaxed) == this)
    entry.communicator.store(nullptr, std::memory_order_relaxed);
}

Communicator::Freeing::Freeing(MPI_Comm comm) : comm_(comm), outer_(std::exchange(innermost_freeing, this)) {
  const std::scoped_lock lock(hung().mutex);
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

void Communicator::forget_all() {
  for (Communicator* communicator : std::unordered_set(hung().communicators)) communicator->unbind();
}

std::vector<Communicator*> Communicator::with_teams_in(const Context& context) {
  const std::scoped_lock lock(hung().mutex);
  std::vector<Communicator*> found;
  std::ranges::copy_if(hung().communicators, std::back_inserter(found), [&](const Communicator* one) {
    return one->context_.get() == &context && one->team_;
  });
  return found;
}

Communicator& Communicator::hang_on(MPI_Comm comm, std::shared_ptr<Communicator> communicator) {
  Communicator& result = *communicator;
  check(host.Comm_set_attr(comm, keyval(), &result), "MPI_Comm_set_attr");
  result.self_ = std::move(communicator);
  result.bind(comm);
  const std::scoped_lock lock(hung().mutex);
  hung().communicators.insert(&result);
  return result;
}

Communicator* Communicator::find(MPI_Comm comm) {
  if (Communicator* known = cached(comm)) return known;
  if (!runtime.is_active || comm == MPI_COMM_NULL || Freeing::covers(comm)) return nullptr;
  Communicator* communicator = nullptr;
  int found = 0;
  if (host.Comm_get_attr(comm, keyval(), &communicator, &found) != MPI_SUCCESS || found == 0) return nullptr;
  communicator->bind(comm);
  return communicator;
}

Communicator* Communicator::find_or_set_up(MPI_Comm comm, bool may_communicate) {
  if (Communicator* known = find(comm)) return known;
  int is_inter = 0;
  int size = 0;
  if (!runtime.is_active || comm == MPI_COMM_NULL || Freeing::covers(comm) ||
      host.Comm_test_inter(comm, &is_inter) != MPI_SUCCESS)
    return nullptr;
  const auto refused = [&](const char* why) {
    return &hang_on(comm, std::make_shared<Communicator>(nullptr, 0, why));
  };
  if (is_inter != 0) return refused("it is an intercommunicator");
  host.Comm_size(comm, &size);
  if (runtime.world == nullptr || (size > 1 && !may_communicate)) return nullptr;
  // Every member sees an outsider if any does. Outsiders may not have colltool, so nothing can be agreed.
  if (!runtime.world->ranks_of(comm)) return refused("the communicator reaches outside MPI_COMM_WORLD");
  uint64_t id = node::random_word();
  check(host.Bcast(&id, 1, MPI_UINT64_T, 0, comm), "MPI_Bcast");
  return &hang_on(comm, std::make_shared<Communicator>(find(MPI_COMM_WORLD)->context_, id, nullptr));
}

Communicator& Communicator::served(MPI_Comm comm) {
  Communicator* communicator = find_or_set_up(comm, true);
  if (communicator == nullptr)
    throw MpiError(MPI_ERR_COMM, "colltool is not set up for this communicator; call colltool_init first");
  if (communicator->refusal_ != nullptr) {
    throw MpiError(MPI_ERR_COMM,
                   std::string("colltool does not serve this communicator: ") + communicator->refusal_);
  }
  return *communicator;
}

Communicator& Communicator::found_context(MPI_Comm comm, std::shared_ptr<Context> context) {
  const uint64_t id = context->agreement().id;
  Communicator& founder = hang_on(comm, std::make_shared<Communicator>(std::move(context), id, nullptr));
  founder.founded_context_ = true;
  return founder;
}

void Communicator::note_child(MPI_Comm parent, MPI_Comm child) {
  Communicator* known = find(parent);
  if (known == nullptr || !known->context_) return;
  std::shared_ptr<Communicator> made = known->make_child();
  if (child != MPI_COMM_NULL) hang_on(child, std::move(made));
}

void Communicator::prepare_new(MPI_Comm comm) {
  Communicator* known = runtime.is_thread_multiple ? find(comm) : nullptr;
  if (known == nullptr || known->refusal_ != nullptr || !known->context_->may_want_early_tags()) return;
  if (known->context_->wants_early_tags(known->team().membership()->facts)) known->team().agree_on_tags();
}

team::Team& Communicator::make_team() {
  if (!membership_) {
    membership_ = std::make_shared<const team::Membership>(
        context_->dispatch(), context_->ranks_of(comm_).value(), rules::Level::global_communicator);
  }
  team_ = std::make_unique<CommunicatorTeam>(*this, membership_, id_);
  shape = membership_->shape;

  return *team_;
}

std::unique_ptr<team::Team> Communicator::make_independent_team() {
  return std::make_unique<CommunicatorTeam>(*this, team().membership(), hash_combine(id_, ++children_));
}

Communicator::Workspace& Communicator::workspace() {
  if (!workspace_) workspace_ = std::make_unique<Workspace>();
  return *workspace_;
}

}  // namespace colltool::mpi
