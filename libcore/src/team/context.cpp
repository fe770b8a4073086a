#include "team/context.hpp"

namespace colltool::team {

Context::Context(engine::Engine& engine, engine::Transport& transport, const registry::Registry& registry,
                 Placement placement, std::shared_ptr<node::Arena> arena,
                 std::shared_ptr<const Policy> policy)
    : engine_(engine),
      transport_(transport),
      registry_(registry),
      placement_(std::move(placement)),
      arena_(std::move(arena)),
      policy_(std::move(policy)) {}

node::Presence& Context::own_presence() {
  return arena_ ? arena_->presence(placement_.arena_rank_of[placement_.rank]) : unshared_presence_;
}

std::shared_ptr<const Policy> Context::policy() {
  const std::scoped_lock lock(mutex_);
  return policy_;
}

void Context::replace_policy(std::shared_ptr<const Policy> policy) {
  const std::scoped_lock lock(mutex_);
  policy_ = std::move(policy);
  tables_.clear();
}

std::shared_ptr<const SelectionTable> Context::table(const TeamFacts& facts, Collective collective) {
  const std::scoped_lock lock(mutex_);
  auto& table = tables_[{facts, collective}];
  if (!table) table = std::make_shared<const SelectionTable>(select(*policy_, registry_, facts, collective));
  return table;
}

int Context::tags_per_team() const {
  constexpr int generous_block = 16;
  return placement_.tags >= generous_block * generous_block ? generous_block : 1;
}

std::optional<int> Context::take_tags() {
  const std::scoped_lock lock(mutex_);
  if (returned_tags_.empty()) {
    if (placement_.tags - next_tag_ < tags_per_team()) return std::nullopt;
    return std::exchange(next_tag_, next_tag_ + tags_per_team());
  }
  const int first_tag = returned_tags_.back();
  returned_tags_.pop_back();
  return first_tag;
}

void Context::return_tags(int first_tag) {
  const std::scoped_lock lock(mutex_);
  returned_tags_.push_back(first_tag);
}

}  // namespace colltool::team
