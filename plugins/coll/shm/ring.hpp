// The protocol under all of shm's data movement. Each rank writes to a ring of slots that only it owns,
// and each cache line has one writer.
//
// All ranks count a team's runs alike, whatever size and algorithm each of them has, so a call on which they
// disagree leaves them in step. Within a run each slot written has a position. A rank publishes the last run
// that it has left, done or failed, and the position below which it needs nothing more. A writer reads that
// only when what it remembers is not enough to reuse a slot.
//
// A reader learns that sizes differ from a slot's label, or else, after a long wait, from what the writer
// has published about itself.
#pragma once

#include <colltool/plugin/direct.h>

#include <array>
#include <atomic>
#include <compare>
#include <cstddef>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace shm {

using Position = uint64_t;
inline constexpr Position end_of_run = UINT64_MAX;
// Different sizes may give ranks different patterns for one call. A rank must then not find a slot that is
// not kept for it, so patterns that serve one collective and have other readers start apart.
inline constexpr Position upper_positions = Position{1} << 46;
inline constexpr Position level_positions = upper_positions + (Position{1} << 45);
inline constexpr Position positions_of_any_block = Position{1} << 32;  // 4 TiB in the smallest chunks

// A payload lies in the stamp's own pair of cache lines, which a reader fetches together, in the lines after
// it, or in a bulk slot.
inline constexpr size_t line_payload_bytes = 112;
inline constexpr size_t eager_bytes = 1024;
inline constexpr size_t bulk_bytes = 32 << 10;

inline constexpr int every_rank = -1;

inline void prefetch_for_writing(const std::byte* address) {
#ifdef __x86_64__
  // The compiler would emit a read unless told the processor. Those without the instruction skip it.
  asm("prefetchw %0" : : "m"(*address));
#else
  __builtin_prefetch(address, 1);
#endif
}

struct alignas(128) Slot {
  std::atomic<uint64_t> stamp;  // of a run and a position; releases the rest of the slot, and the bulk slot
  uint64_t label;               // describes the whole message, so that a reader can tell a mismatch
  std::array<std::byte, line_payload_bytes> line_payload;
  std::array<std::byte, eager_bytes> payload;
};

class Ring {
 public:
  static constexpr size_t slot_count = 64;
  static constexpr size_t bulk_count = 16;

  // Room in this rank's ring.
  struct Claim {
    Slot* slot = nullptr;  // null while a reader may still need it
    std::byte* payload = nullptr;
    Position position = 0;
    uint64_t stamp = 0;
    size_t bytes = 0;
  };
  struct Arrival {
    colltool_progress progress;
    const std::byte* payload = nullptr;  // if done
  };

  explicit Ring(const colltool_team& team)
      : team_(team), run_(team.first_count), first_stamp_(run_ * stamps_between_runs) {}

  // Both are idempotent, and fail on all ranks alike.
  bool map_slots();
  bool map_bulk();

  uint64_t runs() const { return run_; }
  void enter_run() {
    ++run_;
    first_stamp_ += stamps_between_runs;
    patience_ = polls_between_inquiries;
  }

  // Releases this rank's reads of all slots below `position` to their writers.
  void acknowledge(Position position) { own_->needs_from.store(position, std::memory_order_release); }

  // The same for all of the run, in which this rank also writes nothing more.
  void leave_run() {
    acknowledge(0);
    own_->last_left.store(run_, std::memory_order_release);
    prepare_next_slot();
  }

  // Having seen every rank's slot of this run, we know that all left the runs before it, and need not ask.
  void note_all_entered() { slowest_ = {run_ - 1, 0}; }

  Claim try_claim(Position position, size_t bytes) {
    const uint64_t stamp = first_stamp_ + position;
    if (!is_finished(slot_uses_[stamp % slot_count])) return {};
    if (bytes > eager_bytes && !is_finished(bulk_uses_[stamp % bulk_count])) return {};
    Slot& slot = own_->slots[stamp % slot_count];
    return {&slot, payload_of(slot, team_.rank, stamp, bytes), position, stamp, bytes};
  }

  void publish(const Claim& claim, uint64_t label, int reader) {
    last_bytes_ = claim.bytes;
    last_position_ = claim.position;
    claim.slot->label = label;
    claim.slot->stamp.store(claim.stamp, std::memory_order_release);
    const Use use{run_, claim.position, reader};
    slot_uses_[claim.stamp % slot_count] = use;
    if (claim.bytes > eager_bytes) bulk_uses_[claim.stamp % bulk_count] = use;
  }

  // For some ranks, among which this one may be.
  void publish(const Claim& claim, uint64_t label, std::span<const int> readers);

  // The writer's slot once it is written, or null.
  const Slot* arrived(int writer, Position position) const {
    const uint64_t stamp = first_stamp_ + position;
    const Slot& slot = mailboxes_[writer]->slots[stamp % slot_count];
    return slot.stamp.load(std::memory_order_acquire) == stamp ? &slot : nullptr;
  }

  // For a slot that has not arrived. Fails once it is known that it never will.
  colltool_progress wait_for(int writer, Position position) const {
    return patience_ == 0 && never_comes(writer, position) ? COLLTOOL_FAILED : COLLTOOL_WAITING;
  }

  // Fails if the slot has another label, or will never come.
  Arrival try_receive(int writer, Position position, size_t bytes, uint64_t label) const {
    const uint64_t stamp = first_stamp_ + position;
    Slot& slot = mailboxes_[writer]->slots[stamp % slot_count];
    if (slot.stamp.load(std::memory_order_acquire) != stamp) return {wait_for(writer, position)};
    if (slot.label != label) return {COLLTOOL_FAILED};
    return {COLLTOOL_DONE, payload_of(slot, writer, stamp, bytes)};
  }

  // Counts a poll that moved nothing. True now and then in a long wait: call report_stall.
  bool runs_out_of_patience() { return --patience_ == 0; }

  // Tells the others the size that all should share and the lowest position that this rank may yet write.
  // Until end_inquiry, a slot that has not arrived makes this rank look at its writer's report.
  void report_stall(uint64_t common_bytes, Position writes_from);
  void end_inquiry() { patience_ = polls_between_inquiries; }

 private:
  struct Mailbox {
    alignas(128) std::atomic<uint64_t> last_left;
    std::atomic<Position> needs_from;  // in the run after that one
    std::atomic<uint64_t> stalled_in;  // a run; releases the next two
    std::atomic<uint64_t> common_bytes;
    std::atomic<Position> writes_from;
    std::array<Slot, slot_count> slots;
  };
  struct Use {
    uint64_t run = 0;
    Position position = 0;
    int reader = every_rank;  // a rank, or below every_rank: one of reader_lists_
  };
  // How far a rank has read.
  struct Mark {
    uint64_t last_left = 0;
    Position needs_from = 0;

    auto operator<=>(const Mark&) const = default;
    bool is_past(const Use& use) const { return *this > Mark{use.run - 1, use.position}; }
  };

  // Stamps wrap around, and are compared only for equality. A stride near 2^64 over the golden ratio keeps
  // the stamps of any 50,000 runs in a row apart, and scatters older ones. Its remainders, 25 slots and 9
  // bulk slots, let a run start clear of those that the run before it filled.
  static constexpr uint64_t stamps_between_runs = 0x9e3779b97f4a7c19;
  // Enough that ranks which merely arrive a little apart never touch each other's reports.
  static constexpr int polls_between_inquiries = 256;

  std::byte* payload_of(Slot& slot, int writer, uint64_t stamp, size_t bytes) const {
    if (bytes > eager_bytes) return bulk_[writer] + stamp % bulk_count * bulk_bytes;
    return bytes <= line_payload_bytes ? slot.line_payload.data() : slot.payload.data();
  }

  // A payload beyond the stamp's line must be taken from its last reader's cache before the stamp can follow
  // it. The next call is likely to be like this one, so that is begun now, off its path.
  void prepare_next_slot() {
    const size_t bytes = std::exchange(last_bytes_, 0);
    if (bytes <= line_payload_bytes || bytes > eager_bytes) return;
    const std::byte* payload =
        own_->slots[(first_stamp_ + stamps_between_runs + last_position_) % slot_count].payload.data();
    for (size_t offset = 0; offset < bytes; offset += 64) prefetch_for_writing(payload + offset);
  }

  bool is_finished(const Use& use) { return use.run <= slowest_.last_left || ask_readers(use); }
  [[gnu::noinline]] bool ask_readers(const Use& use);
  bool has_finished(int reader, const Use& use);
  [[gnu::noinline, gnu::cold]] bool never_comes(int writer, Position position) const;

  const colltool_team& team_;
  uint64_t run_;
  uint64_t first_stamp_;
  int patience_ = polls_between_inquiries;
  size_t last_bytes_ = 0;  // of the latest slot written in this run
  Position last_position_ = 0;
  Mark slowest_;  // no other rank is behind this
  Mailbox* own_ = nullptr;
  std::vector<Mailbox*> mailboxes_;
  std::vector<std::byte*> bulk_;
  std::vector<Mark> marks_;                     // as last seen, by rank
  std::vector<std::vector<int>> reader_lists_;  // for each slot, then each bulk slot
  std::vector<Use> slot_uses_;
  std::vector<Use> bulk_uses_;
  bool has_tried_slots_ = false;
  bool has_tried_bulk_ = false;
};

// A short value for all ranks.
template <typename Value>
bool try_post(Ring& ring, Position position, uint64_t label, const Value& value) {
  const Ring::Claim claim = ring.try_claim(position, sizeof value);
  if (claim.slot == nullptr) return false;
  std::memcpy(claim.payload, &value, sizeof value);
  ring.publish(claim, label, every_rank);
  return true;
}

template <typename Value>
colltool_progress try_fetch(const Ring& ring, int writer, Position position, uint64_t label, Value& value) {
  const Ring::Arrival arrival = ring.try_receive(writer, position, sizeof value, label);
  if (arrival.progress == COLLTOOL_DONE) std::memcpy(&value, arrival.payload, sizeof value);
  return arrival.progress;
}

// Maps a region, or leaves `bases` empty.
template <typename T>
void map_region(const colltool_team& team, const char* name, size_t bytes, size_t zeroed_bytes,
                std::vector<T*>& bases) {
  bases.resize(team.ranks);
  if (team.memory(&team, name, bytes, zeroed_bytes, reinterpret_cast<void**>(bases.data())) != 0)
    bases.clear();
}

}  // namespace shm
