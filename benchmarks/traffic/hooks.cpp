#include "hooks.hpp"

namespace {

using traffic::Caches;
using traffic::Costs;
using traffic::tell;

void note(void (Caches::*access)(const void*, size_t), const void* address, size_t bytes) {
  tell([&](Caches& caches) {
    caches.spend(Costs::access);
    (caches.*access)(address, bytes);
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): The compiler chooses these names.
extern "C" {

void* __real_memcpy(void* to, const void* from, size_t bytes);

// No long payload steers an algorithm, so it is counted and not copied.
void* __wrap_memcpy(void* to, const void* from, size_t bytes) {
  constexpr size_t most_copied_bytes = 128;
  bool is_skipped = false;
  tell([&](Caches& caches) {
    is_skipped = bytes > most_copied_bytes && caches.is_in_area(to);
    caches.read(from, bytes);
    caches.spend_on_copy(bytes);
    caches.write(to, bytes);
  });
  return is_skipped ? to : __real_memcpy(to, from, bytes);
}

#define HOOKS_FOR(BYTES)                                                                          \
  void __tsan_read##BYTES(const void* address) { note(&Caches::read, address, BYTES); }           \
  void __tsan_write##BYTES(const void* address) { note(&Caches::write, address, BYTES); }         \
  void __tsan_unaligned_read##BYTES(const void* address) { note(&Caches::read, address, BYTES); } \
  void __tsan_unaligned_write##BYTES(const void* address) { note(&Caches::write, address, BYTES); }
HOOKS_FOR(1)
HOOKS_FOR(2)
HOOKS_FOR(4)
HOOKS_FOR(8)
HOOKS_FOR(16)

void __tsan_read_range(const void* address, size_t bytes) { note(&Caches::read, address, bytes); }
void __tsan_write_range(const void* address, size_t bytes) { note(&Caches::write, address, bytes); }

uint64_t __tsan_atomic64_load(const uint64_t* flag, int /*order*/) {
  uint64_t value = *flag;
  tell([&](Caches& caches) { value = caches.read_flag(flag); });
  return value;
}

void __tsan_atomic64_store(uint64_t* flag, uint64_t value, int /*order*/) {
  tell([&](Caches& caches) { caches.write_flag(flag, value); });
  *flag = value;
}

// These are only ever private.
uint8_t __tsan_atomic8_load(const uint8_t* flag, int /*order*/) { return *flag; }
uint8_t __tsan_atomic8_exchange(uint8_t* flag, uint8_t value, int /*order*/) {
  return std::exchange(*flag, value);
}

void __tsan_init() {}
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit() {}
void __tsan_vptr_update(void** /*pointer*/, void* /*value*/) {}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
