#include "coll/shm/ring.hpp"

#include <doctest/doctest.h>

TEST_CASE("a slot is reused only once its reader is done, also after the stamps have wrapped around") {
  struct alignas(128) Memory {
    std::array<std::byte, 1 << 17> bytes;
  };
  static std::array<Memory, 2> memory{};
  colltool_team writer_team{sizeof writer_team, 2, 0};
  writer_team.memory = [](const colltool_team*, const char*, size_t bytes, size_t, void** bases) {
    bases[0] = &memory[0];
    bases[1] = &memory[1];
    return bytes <= sizeof(Memory) ? 0 : 1;
  };
  colltool_team reader_team = writer_team;
  reader_team.rank = 1;
  shm::Ring writer(writer_team), reader(reader_team);
  REQUIRE((writer.map_slots() && reader.map_slots()));

  for (const int to : {1, shm::every_rank}) {
    for (int era = 0; era < 3; ++era) {
      const shm::Stamp first = writer.take_stamps(shm::Ring::slot_count + 1);
      for (shm::Stamp stamp = first; stamp != first + shm::Ring::slot_count; ++stamp) {
        REQUIRE(writer.try_claim(stamp, 8) != nullptr);
        CHECK(reader.arrived(0, stamp) == nullptr);
        writer.publish(stamp, 8, 8, to);
        CHECK(reader.arrived(0, stamp) != nullptr);
      }
      CHECK(writer.try_claim(first + shm::Ring::slot_count, 8) == nullptr);
      reader.acknowledge(first + 1);
      CHECK(writer.try_claim(first + shm::Ring::slot_count, 8) != nullptr);
      // Three quarters of all stamps pass in runs in which this rank writes nothing.
      for (int run = 0; run < 3 << 10; ++run)
        reader.acknowledge(writer.take_stamps(uint64_t{1} << 52) + (uint64_t{1} << 52));
    }
  }
}
