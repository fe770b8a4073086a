#include "observe/timesheet.hpp"

#include <cstring>

namespace colltool::observe {
namespace {

// No rank can leave these before all have come.
bool needs_all_ranks(CallKind kind) {
  const Collective c = kind.collective();
  return !kind.is_on_file() && kind.form() == Form::blocking &&
         (c == COLLTOOL_BARRIER || c == COLLTOOL_ALLREDUCE || c == COLLTOOL_ALLGATHER ||
          c == COLLTOOL_ALLTOALL || c == COLLTOOL_REDUCE_SCATTER_BLOCK);
}

}  // namespace

uint64_t largest_block(const team::Call& call) {
  const colltool_call& described = call.operands.call;
  uint64_t largest = described.bytes;
  for (const auto blocks : {sent_blocks(described, call.ranks), received_blocks(described, call.ranks)}) {
    for (const colltool_block& block : blocks) largest = std::max(largest, block.bytes);
  }
  return largest;
}

SharedTimesheet::SharedTimesheet(Timekeeping timekeeping, const team::Membership& members, uint64_t box,
                                 size_t expected_lines)
    : Relay(members.members, members.rank, box),
      rank_(members.rank),
      timekeeping_(std::move(timekeeping)),
      spans_nodes_(members.facts.nodes > 1) {
  stays_.reserve(expected_lines);
}

int SharedTimesheet::add(const team::Call& call, Time arrived, uint64_t bytes) {
  const CallKind kind = CallKind::of(call);
  const std::scoped_lock lock(lock_);
  stays_.push_back({.arrived = arrived - timekeeping_.epoch,
                    .bytes = bytes,
                    .kind = kind,
                    .ends_for_all = spans_nodes_ && needs_all_ranks(kind),
                    .rests_on_clocks = spans_nodes_ && !needs_all_ranks(kind)});
  ++open_lines_;
  return static_cast<int>(stays_.size()) - 1;
}

void SharedTimesheet::finish(int line, Time left, Time absent) {
  std::unique_lock lock(lock_);
  Stay& stay = stays_[line];
  stay.left = std::max(left - timekeeping_.epoch, stay.arrived);
  stay.spent = std::max(stay.left - stay.arrived - absent, Time());
  // The nodes' clocks drift apart by more than such a call takes.
  if (stay.ends_for_all) stay.arrived -= std::exchange(stay.left, {});
  stay.has_ended = true;
  if (--open_lines_ == 0 && is_closed_) hand_in(lock);
}

void SharedTimesheet::close(bool at_once) {
  std::unique_lock lock(lock_);
  is_closed_ = true;
  if (open_lines_ == 0 || at_once) hand_in(lock);
}

void SharedTimesheet::hand_in(std::unique_lock<node::SpinLock>& lock) {
  if (std::exchange(is_handed_in_, true)) return;
  lock.unlock();
  if (const std::shared_ptr<Courier> courier = timekeeping_.courier.lock())
    courier->hand_in(shared_from_this());
}

std::vector<Stay> SharedTimesheet::stays() const {
  const std::scoped_lock lock(lock_);
  return stays_;
}

void SharedTimesheet::begin() {
  const std::scoped_lock lock(lock_);
  moments_.reserve(stays_.size());
  for (const Stay& stay : stays_)
    moments_.push_back(
        {stay.arrived, stay.left, stay.spent, stay.bytes, rank_, stay.has_ended ? stay.kind : CallKind{-1}});
}

std::vector<Moment> SharedTimesheet::moments_in(const std::string& letter) {
  std::vector<Moment> moments(letter.size() / sizeof(Moment));
  if (!moments.empty()) std::memcpy(moments.data(), letter.data(), moments.size() * sizeof(Moment));
  return moments;
}

void SharedTimesheet::take_in(const std::string& childs_letter) {
  const std::vector<Moment> others = moments_in(childs_letter);
  if (others.size() != moments_.size()) return moments_.clear();
  for (size_t line = 0; line < others.size(); ++line) {
    Moment& own = moments_[line];
    const Moment& other = others[line];
    own = {std::max(own.last_arrival, other.last_arrival),
           std::max(own.last_exit, other.last_exit),
           std::max(own.longest_stay, other.longest_stay),
           std::max(own.bytes, other.bytes),
           other.last_arrival > own.last_arrival ? other.last_rank : own.last_rank,
           own.kind == other.kind ? own.kind : CallKind{-1}};
  }
}

std::string SharedTimesheet::letter() {
  return {reinterpret_cast<const char*>(moments_.data()), moments_.size() * sizeof(Moment)};
}

}  // namespace colltool::observe
