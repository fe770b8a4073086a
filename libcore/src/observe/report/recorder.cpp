#include "observe/report/recorder.hpp"

#include <bit>

#include "base/hash.hpp"
#include "team/team.hpp"

namespace colltool::observe {
namespace {

double in_seconds(Time time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

class Recorder::Sheet final : public SharedTimesheet {
 public:
  static constexpr int capacity = 96;  // so that MPIs send its letters eagerly

  Sheet(Recorder& recorder, const team::Membership& members, uint64_t box)
      : SharedTimesheet(recorder.timekeeping_, members, box, capacity), recorder_(recorder) {}

  void add_to(Tallies& tallies, const std::vector<Moment>& moments) const {
    const std::vector<Stay> own = stays();
    for (size_t line = 0; line < own.size(); ++line)
      tallies.add(labels[line], own[line],
                  moments.size() == own.size() && moments[line].is_known() ? &moments[line] : nullptr, rank_);
  }

  std::array<Label, capacity> labels;  // Each is written before its line is added.

 private:
  std::string answer() override { return letter(); }
  void receive(const std::string& answer) override {
    const std::scoped_lock lock(recorder_.mutex_);
    add_to(recorder_.tallies_, moments_in(answer));
    recorder_.untallied_.erase(std::static_pointer_cast<Sheet>(shared_from_this()));
  }

  Recorder& recorder_;
};

// A team's sheets.
struct Recorder::Ledger {
  std::shared_ptr<Sheet> open;
  uint64_t calls = 0;

  ~Ledger() {
    if (open) open->close();
  }
};

size_t Recorder::HashOfLabel::operator()(const Label& label) const {
  return (label.site.offset * 64 + label.size_class + reinterpret_cast<uintptr_t>(label.algorithm)) *
             0x9e3779b97f4a7c15 +
         label.ranks;
}

void Recorder::Tallies::add(Label label, const Stay& stay, const Moment* moment, int rank) {
  constexpr std::chrono::microseconds least_lateness{1};  // Some rank is always the last.
  const uint64_t bytes = moment != nullptr ? moment->bytes : stay.bytes;
  label.size_class = static_cast<int>(std::bit_width(bytes));
  label.rests_on_clocks = stay.rests_on_clocks;
  Counts& counts = by_label[label];
  ++counts.calls;
  counts.bytes += bytes;
  counts.min_bytes = std::min(counts.min_bytes, bytes);
  counts.max_bytes = std::max(counts.max_bytes, bytes);
  counts.spent += stay.spent;
  if (moment == nullptr) {
    if (label.ranks > 1) counts.unsplit += stay.spent;
    return;
  }
  counts.waiting += moment->waiting_in(stay);
  const Time lateness = moment->longest_stay - moment->cost();
  if (moment->last_rank != rank || lateness < least_lateness) return;
  ++counts.times_last;
  counts.lateness += lateness;
}

// Each call's last arrival may have been that much earlier or later.
void Recorder::Counts::allow_for(Time clock_error) {
  const Time doubt = clock_error * static_cast<int64_t>(calls), least = std::max(waiting - doubt, Time());
  unsplit = std::min(unsplit + waiting + doubt, spent) - least;
  waiting = least;
  lateness = std::max(lateness - clock_error * static_cast<int64_t>(times_last), Time());
  if (lateness == Time()) times_last = 0;
}

void Recorder::begin_job(const team::Context& world, Timekeeping timekeeping) {
  world_ = &world;
  timekeeping_ = std::move(timekeeping);
}

void Recorder::count(team::Call& call, Time now) {
  const char* note = call.on_entry.note != nullptr ? call.on_entry.note
                     : call.binding != nullptr     ? call.binding->note
                                                   : "";
  const Label label{call.algorithm,     note, call.on_entry.site, call.ranks,
                    CallKind::of(call), 0,    call.rank == 0};
  // Programs get away with empty calls that only some ranks make.
  const bool is_shared = call.team != nullptr && call.ranks > 1 && &call.team->context() == world_ &&
                         (!is_empty(call.operands.call) || call.validity != team::Validity::valid);
  if (is_shared) return write_down(call, label, now);
  const std::scoped_lock lock(mutex_);
  tallies_.add(label, {.spent = now - call.on_entry.time, .bytes = call.on_entry.bytes}, nullptr, 0);
}

void Recorder::write_down(team::Call& call, const Label& label, Time now) {
  team::Team& team = *call.team;
  if (!team.notes) team.notes = std::make_shared<Ledger>();
  Ledger& ledger = *static_cast<Ledger*>(team.notes.get());
  const uint64_t ordinal = ledger.calls++;
  if (!ledger.open) {
    ledger.open = std::make_shared<Sheet>(*this, *team.membership(),
                                          hash_combine(hash_combine(team.id(), "report"), ordinal));
    const std::scoped_lock lock(mutex_);
    untallied_.insert(ledger.open);
  }
  ledger.open->labels[ordinal % Sheet::capacity] = label;
  const int line = ledger.open->add(call, call.on_entry.time, call.on_entry.bytes);
  if (call.form == Form::blocking) {
    ledger.open->finish(line, now, {});
  } else {
    call.timing.write_to(ledger.open, line);
  }
  const bool is_full = line + 1 == Sheet::capacity;
  if (is_full) std::exchange(ledger.open, nullptr)->close();
  // A new team may follow one that is gone, and whose sheet waits.
  if (!is_full && ordinal != 0) return;
  if (const std::shared_ptr<Courier> courier = timekeeping_.courier.lock()) courier->poll();
}

void Recorder::end_job() {
  world_ = nullptr;
  const std::scoped_lock lock(mutex_);
  for (const std::shared_ptr<Sheet>& sheet : untallied_) sheet->close(/*at_once=*/true);
}

void Recorder::add_to(JobSum& sum, int rank, bool is_alone, Time clock_error) {
  std::unique_lock lock(mutex_);
  Tallies all = tallies_;
  for (const std::shared_ptr<Sheet>& sheet : untallied_) sheet->add_to(all, {});
  lock.unlock();

  RankSum& own = sum.by_rank.emplace_back(RankSum{rank});
  for (auto& [label, counts] : all.by_label) {
    if (label.rests_on_clocks) counts.allow_for(clock_error);
    RowSum& row = sum.rows[{label.kind.number, label.ranks, label.size_class,
                            name_of_algorithm(label.algorithm), label.note}];
    if (label.is_first || is_alone) {
      row.calls += counts.calls;
      row.bytes += counts.bytes;
    }
    row.min_bytes = std::min(row.min_bytes, counts.min_bytes);
    row.max_bytes = std::max(row.max_bytes, counts.max_bytes);
    row.min_seconds = row.max_seconds = row.seconds += in_seconds(counts.spent);
    row.wait_seconds += in_seconds(counts.waiting);
    row.unsplit_seconds += in_seconds(counts.unsplit);
    if (counts.times_last != 0)
      row.late_ranks = {{counts.times_last + (row.late_ranks.empty() ? 0 : row.late_ranks[0].first), rank}};
    SiteSum& site = row.sites[{label.site.object, label.site.offset}];
    site = {site.most_calls + counts.calls, site.seconds + in_seconds(counts.spent),
            site.wait_seconds + in_seconds(counts.waiting)};
    own = {rank, own.seconds + in_seconds(counts.spent), own.wait_seconds + in_seconds(counts.waiting),
           own.late_seconds + in_seconds(counts.lateness), own.times_last + counts.times_last};
  }
}

}  // namespace colltool::observe
