#include "level_alltoall.hpp"

namespace shm {

void LevelAlltoall::configure(const Groups& groups, uint64_t chunk_bytes) {
  slot_bytes_ = chunk_bytes != 0 ? chunk_bytes : bulk_bytes;
  if (std::exchange(groups_, &groups) != &groups)
    largest_group_ = std::ranges::max(groups.stage(0), {}, &Groups::Group::members).members;
}

void LevelAlltoall::begin(Run& run) {
  // A share is rounded up, so a bundle may have more slices than there are ranks.
  slice_bytes_ = std::max<uint64_t>(slot_bytes_ / (run.ranks + largest_group_), 1);
  label_ = run.call().bytes | slice_bytes_ << Run::label_size_bits;
  round_ = 0;
  stage_ = Stage::post;
}

// One slice for each place.
colltool_progress LevelAlltoall::post(Run& run) {
  const uint64_t block = run.call().bytes, offset = round_ * slice_bytes_;
  width_ = std::min(slice_bytes_, block - offset);
  const Ring::Claim claim = run.ring.try_claim(position(), width_ * run.ranks);
  if (claim.slot == nullptr) return COLLTOOL_WAITING;
  for (int place = 0, end = 1; place < run.ranks; place = end++) {
    const int rank = groups_->rank_at(place);
    while (width_ == block && end < run.ranks && groups_->rank_at(end) == rank + end - place) ++end;
    run.into_slot(claim.payload + place * width_, /*from_recv=*/false,
                  static_cast<int64_t>(rank * block + offset), (end - place) * width_);
  }
  const Groups::Group& own = groups_->own(0);
  run.ring.publish(claim, label_, std::span(groups_->ranks_from(own.begin), own.members));
  return COLLTOOL_DONE;
}

// For each place of this rank's share, the slices of all members side by side.
colltool_progress LevelAlltoall::bundle(Run& run) {
  const Groups::Group& own = groups_->own(0);
  const int first = share_begin(groups_->own_member(0), own.members, run.ranks);
  const int count = share_begin(groups_->own_member(0) + 1, own.members, run.ranks) - first;
  const Ring::Claim claim = run.ring.try_claim(position() + 1, width_ * count * own.members);
  if (claim.slot == nullptr) return COLLTOOL_WAITING;
  for (; next_ < own.members; ++next_) {
    const auto [progress, from] =
        run.ring.try_receive(groups_->rank_at(own.begin + next_), position(), width_ * run.ranks, label_);
    if (progress != COLLTOOL_DONE) return progress;
    for (int at = 0; at < count; ++at)
      copy_bytes(claim.payload + (at * own.members + next_) * width_, from + (first + at) * width_, width_);
  }
  run.ring.publish(claim, label_, std::span(groups_->ranks_from(first), count));
  return COLLTOOL_DONE;
}

colltool_progress LevelAlltoall::collect(Run& run) {
  const std::vector<Groups::Group>& groups = groups_->stage(0);
  const int place = groups_->place_of(run.rank);
  const uint64_t block = run.call().bytes;
  for (; next_ < std::ssize(groups); ++next_) {
    const Groups::Group& group = groups[next_];
    const int member = ((place + 1) * group.members - 1) / run.ranks;
    const int first = share_begin(member, group.members, run.ranks);
    const size_t row = width_ * group.members;
    const auto [progress, from] =
        run.ring.try_receive(groups_->rank_at(group.begin + member), position() + 1,
                             row * (share_begin(member + 1, group.members, run.ranks) - first), label_);
    if (progress != COLLTOOL_DONE) return progress;
    for (int at = 0, end = 1; at < group.members; at = end++) {
      const int rank = groups_->rank_at(group.begin + at);
      while (width_ == block && end < group.members && groups_->rank_at(group.begin + end) == rank + end - at)
        ++end;
      run.into_result(static_cast<int64_t>(rank * block + round_ * slice_bytes_),
                      from + (place - first) * row + at * width_, (end - at) * width_);
    }
  }
  return COLLTOOL_DONE;
}

colltool_progress LevelAlltoall::advance_round(Run& run) {
  const colltool_progress progress = stage_ == Stage::post     ? post(run)
                                     : stage_ == Stage::bundle ? bundle(run)
                                                               : collect(run);
  if (progress != COLLTOOL_DONE) return progress;
  next_ = 0;
  stage_ = stage_ == Stage::post ? Stage::bundle : stage_ == Stage::bundle ? Stage::collect : Stage::post;
  if (stage_ != Stage::post) return COLLTOOL_MOVED;
  if (++round_ * slice_bytes_ < run.call().bytes) {
    run.ring.acknowledge(position());
    return COLLTOOL_MOVED;
  }
  run.ring.note_all_entered();
  return COLLTOOL_DONE;
}

}  // namespace shm
