#include "caches.hpp"

#include <algorithm>
#include <utility>

namespace traffic {

Caches::Caches(std::vector<Seat> seats, const Costs& costs) : costs_(costs) {
  for (const Seat& seat : seats) {
    Core& core = cores_.emplace_back(Core{seat});
    for (size_t rank = 0; rank < seats.size(); ++rank) {
      core.package_mates[rank] = seats[rank].package == seat.package;
      core.cache_mates[rank] = seats[rank].cache == seat.cache && core.package_mates[rank];
    }
    lines_from_cache_.resize(std::max<size_t>(lines_from_cache_.size(), seat.cache + 1));
  }
  clear_totals();
}

void Caches::add_area(const void* first, size_t stride, bool is_private) {
  areas_.push_back({reinterpret_cast<uintptr_t>(first), stride, stride * cores_.size(), is_private,
                    std::vector<Stretches>(cores_.size())});
}

bool Caches::is_in_area(const void* address) const {
  return std::ranges::any_of(areas_, [&](const Area& area) { return area.holds(address); });
}

void Caches::clear_totals() { totals_ = {.foreign_lines = std::vector<uint64_t>(cores_.size())}; }

void Caches::begin_call() {
  ++call_;
  for (Core& core : cores_) core = {core.seat, core.cache_mates, core.package_mates};
  for (Area& area : areas_) {
    if (area.is_private) std::ranges::fill(area.parts, Stretches());
  }
  watchers_.clear();
  versions_.clear();
  lines_on_link_.clear();
  std::ranges::fill(lines_from_cache_, 0);
}

// A call takes as long as its slowest rank, or as its busiest link or lock.
void Caches::end_call() {
  double time = std::max(std::ranges::max(cores_, {}, &Core::clock).clock,
                         static_cast<double>(std::ranges::max(lines_from_cache_)) * Costs::line_from_cache);
  time = std::max(time, std::ranges::max(cores_, {}, &Core::pinning).pinning);
  for (const auto& [ends, lines] : lines_on_link_)
    time = std::max(time, static_cast<double>(lines) * Costs::line_on_link);
  totals_.nanoseconds += time;
  totals_.chain += std::ranges::max(cores_, {}, &Core::chain).chain;
}

void Caches::begin_step(int rank) {
  rank_ = rank;
  core_ = &cores_[rank];
  core_->clock = next_step_at(rank);
  core_->wakes_at = 0;
  next_news_ = never;
  has_missed_ = false;
  polled_.clear();
}

void Caches::pin_pages(int owner, size_t bytes) {
  const double time = Costs::pinning + Costs::pinned_page * static_cast<double>(bytes) / 4096;
  cores_[owner].pinning += time;
  spend(Costs::system_call + time);
}

void Caches::rest() {
  core_->wakes_at = next_news_;
  for (const uint64_t* flag : polled_) watchers_[flag].set(rank_);
}

// Calls visit(all, first, last) for the lines that the bytes touch. Untouched lines are their part's owner's.
template <typename Visit>
void Caches::for_stretches(const void* address, size_t bytes, Visit visit) {
  const auto begin = reinterpret_cast<uintptr_t>(address);
  const auto area = std::ranges::find_if(areas_, [&](const Area& each) { return each.holds(address); });
  if (area == areas_.end() || bytes == 0) return;
  const auto owner = static_cast<int>((begin - area->first) / area->stride);
  if (area->is_private && owner == rank_) return;
  Stretches& part = area->parts[owner];
  if (part.empty()) part[0] = {.end = UINTPTR_MAX, .writer = owner, .holders = Ranks().set(owner)};
  const auto cut_at = [&](uintptr_t line) {
    const auto holder = std::prev(part.upper_bound(line));
    if (holder->first == line) return holder;
    const auto rest = part.emplace_hint(std::next(holder), line, holder->second);
    holder->second.end = line;
    return rest;
  };
  const uintptr_t end = (begin + bytes - 1) / line_bytes + 1;
  const auto first = cut_at(begin / line_bytes);
  visit(part, first, first->second.end == end ? std::next(first) : cut_at(end));
}

// Gives the time of one hop from where the rank finds the lines.
double Caches::fetch(Stretch& stretch, uint64_t lines) {
  const bool is_in_cache = (stretch.holders & core_->cache_mates).any();
  stretch.holders.set(rank_);
  if (is_in_cache) return costs_.within_cache;
  const Seat& source = cores_[stretch.writer].seat;
  totals_.between_caches += lines;
  lines_from_cache_[source.cache] += lines;
  if (source.package == core_->seat.package) return costs_.within_package;
  totals_.between_packages += lines;
  lines_on_link_[{source.package, core_->seat.package}] += lines;
  return costs_.between_packages;
}

void Caches::read(Stretch& stretch, uint64_t lines, bool is_first, double written_at) {
  if (stretch.holders[rank_]) return;
  const double hop = fetch(stretch, lines);
  totals_.foreign_lines[rank_] += lines;
  if (is_first) spend(std::exchange(has_missed_, true) ? hop / Costs::misses_in_polls : hop);
  const bool is_new = stretch.call == call_;
  if (is_new) core_->clock = std::max(core_->clock, written_at + hop);
  core_->chain = std::max(core_->chain, (is_new ? stretch.chain : 0) + 1);
  spend(static_cast<double>(lines - (is_first ? 1 : 0)) * hop / Costs::misses_in_a_copy);
}

void Caches::read(const void* address, size_t bytes) {
  for_stretches(address, bytes, [&](Stretches&, auto first, auto last) {
    for (auto at = first; at != last; ++at)
      read(at->second, at->second.end - at->first, at == first, at->second.written_at);
  });
}

// Taking a line from its readers overlaps with other work, as in a copy.
void Caches::write(const void* address, size_t bytes) {
  for_stretches(address, bytes, [&](Stretches& part, auto first, auto last) {
    for (auto at = first; at != last; ++at) {
      Stretch& stretch = at->second;
      const uint64_t lines = stretch.end - at->first;
      const double hop = !stretch.holders[rank_]                           ? fetch(stretch, lines)
                         : (stretch.holders & ~core_->package_mates).any() ? costs_.between_packages
                         : (stretch.holders & ~core_->cache_mates).any()   ? costs_.within_package
                         : stretch.holders.count() > 1                     ? costs_.within_cache
                                                                           : 0;
      spend(static_cast<double>(lines) * hop / Costs::misses_in_a_copy);
    }
    first->second = {std::prev(last)->second.end, rank_, call_, core_->chain, core_->clock,
                     Ranks().set(rank_)};
    part.erase(std::next(first), last);
  });
}

uint64_t Caches::read_flag(const uint64_t* flag) {
  polled_.push_back(flag);
  const auto known = versions_.find(flag);
  if (known == versions_.end() || known->second.back().line.written_at <= core_->clock) {
    // Another word of its line may have been written later.
    const double written_at = known != versions_.end() ? known->second.back().line.written_at : 0;
    for_stretches(flag, 1,
                  [&](Stretches&, auto line, auto) { read(line->second, 1, /*is_first=*/true, written_at); });
    return *flag;
  }
  const auto next = std::ranges::upper_bound(
      known->second, core_->clock, {}, [](const FlagVersion& version) { return version.line.written_at; });
  next_news_ = std::min(next_news_, next->line.written_at);
  read(std::prev(next)->line, 1, /*is_first=*/true, std::prev(next)->line.written_at);
  return std::prev(next)->value;
}

void Caches::write_flag(uint64_t* flag, uint64_t value) {
  write(flag, 1);
  std::vector<FlagVersion>& versions = versions_[flag];
  if (versions.empty()) versions.push_back({*flag, {.holders = Ranks().set()}});
  versions.push_back({value, {0, rank_, call_, core_->chain, core_->clock, Ranks().set(rank_)}});
  const auto watchers = watchers_.extract(flag);
  for (size_t rank = 0; watchers && rank < cores_.size(); ++rank) {
    if (watchers.mapped()[rank]) cores_[rank].wakes_at = std::min(cores_[rank].wakes_at, core_->clock);
  }
}

}  // namespace traffic
