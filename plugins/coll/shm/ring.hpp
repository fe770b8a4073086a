// The protocol under all of shm's data movement. Each rank writes to a ring of slots that only it owns,
// and each cache line has one writer.
//
// Every slot written carries a stamp. A run takes a range of stamps that all ranks compute alike, so
// stamps only grow and nothing is ever reset. A rank acknowledges by publishing the stamp below which it
// needs nothing more, and a writer reads that only when what it remembers is not enough to reuse a slot.
#pragma once

#include <colltool/plugin/direct.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <vector>

namespace shm {

using Stamp = uint64_t;

// A payload lies in the stamp's own cache line, in the lines after it, or in a bulk slot.
inline constexpr size_t line_payload_bytes = 48;
inline constexpr size_t eager_bytes = 1024;
inline constexpr size_t bulk_bytes = 32 << 10;

inline constexpr int every_rank = -1;

struct alignas(128) Slot {
  std::atomic<Stamp> stamp;  // releases the rest of the slot, and the bulk slot
  uint64_t message_bytes;    // of the whole message, so that a reader can tell a mismatch
  std::array<std::byte, line_payload_bytes> line_payload;
  std::array<std::byte, 64> unused_rest_of_pair;  // A reader that polls the stamp fetches this line too.
  std::array<std::byte, eager_bytes> payload;
};

class Ring {
 public:
  static constexpr size_t slot_count = 64;
  static constexpr size_t bulk_count = 16;

  explicit Ring(const colltool_team& team) : team_(team) {}

  // Both are idempotent, and fail on all ranks alike.
  bool map_slots();
  bool map_bulk();

  // The first of `count` stamps for a run.
  Stamp take_stamps(uint64_t count) {
    const Stamp first = next_stamp_;
    next_stamp_ += count;
    if (((first ^ next_stamp_) >> ageing_shift) != 0) forget_old_stamps(first);
    return first;
  }

  // Where to put `bytes` for this stamp, or null while a reader may still need the slot.
  std::byte* try_claim(Stamp stamp, size_t bytes) {
    if (!is_finished(slot_uses_[stamp % slot_count])) return nullptr;
    if (bytes > eager_bytes && !is_finished(bulk_uses_[stamp % bulk_count])) return nullptr;
    return payload(team_.rank, stamp, bytes);
  }

  void publish(Stamp stamp, size_t bytes, uint64_t message_bytes, int reader) {
    Slot& slot = own_->slots[stamp % slot_count];
    slot.message_bytes = message_bytes;
    slot.stamp.store(stamp, std::memory_order_release);
    slot_uses_[stamp % slot_count] = {stamp, reader};
    if (bytes > eager_bytes) bulk_uses_[stamp % bulk_count] = {stamp, reader};
  }

  // The writer's slot once it carries this stamp, or null.
  const Slot* arrived(int writer, Stamp stamp) const {
    const Slot& slot = mailboxes_[writer]->slots[stamp % slot_count];
    return slot.stamp.load(std::memory_order_acquire) == stamp ? &slot : nullptr;
  }

  std::byte* payload(int writer, Stamp stamp, size_t bytes) const {
    if (bytes > eager_bytes) return bulk_[writer] + stamp % bulk_count * bulk_bytes;
    Slot& slot = mailboxes_[writer]->slots[stamp % slot_count];
    return bytes <= line_payload_bytes ? slot.line_payload.data() : slot.payload.data();
  }

  // Releases this rank's reads of all slots stamped below `end` to their writers.
  void acknowledge(Stamp end) { own_->acknowledged.store(end, std::memory_order_release); }

  // Having seen every rank's slot of the run that starts at `first`, we know that all finished the runs
  // before it, and need not ask.
  void note_all_reached(Stamp first) { all_acknowledged_ = first; }

 private:
  struct Mailbox {
    alignas(128) std::atomic<Stamp> acknowledged;
    std::array<Slot, slot_count> slots;
  };
  struct Use {
    Stamp stamp = 0;
    int reader = every_rank;
  };

  // Stamps wrap around, so they are compared by their difference, and none is kept for too long.
  static constexpr int ageing_shift = 60;
  static bool is_before(Stamp a, Stamp b) { return static_cast<int64_t>(a - b) < 0; }
  void forget_old_stamps(Stamp now);

  bool is_finished(Use use) { return is_before(use.stamp, all_acknowledged_) || ask_readers(use); }
  bool ask_readers(Use use);
  bool has_finished(int reader, Stamp stamp);

  const colltool_team& team_;
  Stamp next_stamp_ = 1;
  Stamp all_acknowledged_ = 1;
  Mailbox* own_ = nullptr;
  std::vector<Mailbox*> mailboxes_;
  std::vector<std::byte*> bulk_;
  std::vector<Stamp> acknowledged_;  // as last seen, by rank
  std::vector<Use> slot_uses_;
  std::vector<Use> bulk_uses_;
  bool has_tried_slots_ = false;
  bool has_tried_bulk_ = false;
};

// Maps a region, or leaves `bases` empty.
template <typename T>
void map_region(const colltool_team& team, const char* name, size_t bytes, size_t zeroed_bytes,
                std::vector<T*>& bases) {
  bases.resize(team.ranks);
  if (team.memory(&team, name, bytes, zeroed_bytes, reinterpret_cast<void**>(bases.data())) != 0)
    bases.clear();
}

}  // namespace shm
