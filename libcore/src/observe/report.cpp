#include "observe/report.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstdio>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "base/files.hpp"
#include "base/notice.hpp"
#include "base/per_thread.hpp"

namespace colltool::observe {
namespace {

// A row of the report, in what a call has at hand.
struct RowKey {
  const registry::Algorithm* algorithm;
  const char* note;
  int ranks;
  uint8_t collective;
  Form form;
  uint8_t size_class;

  bool operator==(const RowKey&) const = default;
  size_t hash() const {
    const uint64_t scalars =
        uint64_t{size_class} << 48 | uint64_t{collective} << 40 | static_cast<uint64_t>(form) << 32 | ranks;
    return (scalars + reinterpret_cast<uintptr_t>(algorithm) + reinterpret_cast<uintptr_t>(note)) *
               0x9e3779b97f4a7c15 >>
           32;
  }
};

// In integers, which leave the program's floating-point flags alone.
struct Counts {
  uint64_t calls = 0;
  uint64_t bytes = 0;
  uint64_t min_bytes = UINT64_MAX;
  uint64_t max_bytes = 0;
  int64_t ticks = 0;

  void add(const Counts& more) {
    calls += more.calls;
    bytes += more.bytes;
    min_bytes = std::min(min_bytes, more.min_bytes);
    max_bytes = std::max(max_bytes, more.max_bytes);
    ticks += more.ticks;
  }
};

struct HashOfRow {
  size_t operator()(const RowKey& key) const { return key.hash(); }
};
using Rows = std::unordered_map<RowKey, Counts, HashOfRow>;

class ThreadTallies;

struct AllTallies {
  std::mutex mutex;
  std::set<ThreadTallies*> of_live_threads;
  Rows handed_in;
};

AllTallies& all_tallies() {
  static AllTallies& all = *new AllTallies;  // Threads may end after main.
  return all;
}

class ThreadTallies {
 public:
  ThreadTallies() {
    const std::scoped_lock lock(all_tallies().mutex);
    all_tallies().of_live_threads.insert(this);
  }
  ~ThreadTallies() {
    const std::scoped_lock lock(all_tallies().mutex);
    hand_in();
    all_tallies().of_live_threads.erase(this);
  }

  Counts& row(const RowKey& key) {
    Rows::value_type*& recent = recent_[key.hash() % recent_.size()];
    if (recent == nullptr || recent->first != key) recent = &*rows_.try_emplace(key).first;
    return recent->second;
  }

  // Needs the lock of all tallies.
  void hand_in() {
    for (const auto& [key, counts] : std::exchange(rows_, {})) all_tallies().handed_in[key].add(counts);
    recent_ = {};
  }

 private:
  Rows rows_;
  std::array<Rows::value_type*, 64> recent_{};  // spares the map's division
};

std::string report_path(const Settings& settings, bool is_spawned) {
  std::filesystem::path path = settings.text("report_file");
  std::error_code ignored;
  if (path.empty() || !is_spawned || std::filesystem::is_other(path, ignored)) return path;
  const std::string extension = path.extension();
  return path.replace_extension(fmt::format("spawned-{:012x}{}", node::random_word() >> 16, extension));
}

}  // namespace

void count_call(const team::Call& call, int64_t ticks) {
  const colltool_call& described = call.operands.call;
  const uint64_t bytes = message_size(described, call.ranks);
  const char* note = call.host_reason != nullptr ? call.host_reason
                     : call.binding != nullptr   ? call.binding->note
                                                 : "";
  const RowKey key{call.algorithm, note,
                   call.ranks,     static_cast<uint8_t>(described.collective),
                   call.form,      static_cast<uint8_t>(std::bit_width(bytes))};
  const bool is_first = call.rank == 0;
  PerThread<ThreadTallies>::get().row(key).add(
      {is_first ? 1U : 0U, is_first ? bytes : 0, bytes, bytes, ticks});
}

Report sum_tallies(engine::Clock& clock) {
  const std::scoped_lock lock(all_tallies().mutex);
  for (ThreadTallies* tallies : all_tallies().of_live_threads) tallies->hand_in();
  // Equal notes may have different addresses.
  std::map<ReportKey, Counts> named;
  for (const auto& [key, counts] : all_tallies().handed_in) {
    const registry::Algorithm* algorithm = key.algorithm;
    named[{call_name(static_cast<Collective>(key.collective), key.form), key.ranks, key.size_class,
           algorithm != nullptr ? algorithm->component->name : "native",
           algorithm != nullptr ? algorithm->name : "", key.note}]
        .add(counts);
  }
  Report report;
  for (const auto& [key, counts] : named) {
    const double seconds = std::chrono::duration<double>(clock.time_of(counts.ticks)).count();
    report.rows[key] = {counts.calls, counts.bytes, counts.min_bytes, counts.max_bytes, 1,
                        seconds,      seconds,      seconds};
  }
  return report;
}

std::optional<Report> merge_reports(Report own, team::Context& context) {
  engine::Clock& clock = context.process().engine.clock();
  team::Mail& mail = context.mail();
  const int rank = context.rank();
  for (int64_t distance = 1; distance < context.ranks(); distance *= 2) {  // up a binomial tree
    if ((rank & distance) != 0) {
      mail.post(static_cast<int>(rank - distance), context.id(), own.serialize());
      while (!mail.is_sent()) clock.yield();
      return std::nullopt;
    }
    if (rank + distance >= context.ranks()) continue;
    std::optional<std::string> theirs;
    while (!(theirs = mail.collect(static_cast<int>(rank + distance), context.id()))) clock.yield();
    own.merge(Report::deserialize(*theirs));
  }
  return own;
}

void wait_for_first_rank(team::Context& context) {
  engine::Clock& clock = context.process().engine.clock();
  team::Mail& mail = context.mail();
  const int rank = context.rank();
  const int64_t from_parent = rank == 0 ? context.ranks() : rank & -rank;  // down the same tree
  while (rank != 0 && !mail.collect(static_cast<int>(rank - from_parent), context.id())) clock.yield();
  for (int64_t distance = 1; distance < from_parent && rank + distance < context.ranks(); distance *= 2)
    mail.post(static_cast<int>(rank + distance), context.id(), "written");
  while (!mail.is_sent()) clock.yield();
}

void publish(const Report& report, const Settings& settings, bool is_spawned) {
  bool prints = settings.flag("report");
  try {
    if (const std::string file = report_path(settings, is_spawned); !file.empty())
      write_file(file, report.json());
  } catch (const Error& error) {
    notice(std::string("error: ") + error.what() + "; here is the report instead");
    prints = true;
  }
  if (prints) std::fputs(report.table().c_str(), stderr);
}

}  // namespace colltool::observe
