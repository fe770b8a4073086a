// Long calls on datatypes with gaps.
#include <algorithm>

#include "cases.hpp"

namespace conformance {
namespace {

// The peak of memory grows by far less than the message.
const Case gaps_take_no_copy("gaps_take_no_copy", [] {
  const int words = static_cast<int>(number("bytes", 32 << 20) / 4), block = words / ranks;
  MPI_Datatype every_other{};
  MPI_Type_create_resized(MPI_INT, 0, 8, &every_other);
  MPI_Type_commit(&every_other);
  std::vector<int> memory(2 * static_cast<size_t>(words), rank);
  const int64_t peak = memory_figure("VmHWM");
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, memory.data(), block, every_other, comm);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, memory.data(), block / 2, MPI_INT, comm);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(memory.data(), words, every_other, 0, comm, &request);
  MPI_Type_free(&every_other);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(memory_figure("VmHWM") - peak < words, "a call copied a quarter of its buffer or more");
  require(memory[2 * (block * ranks) - 2] == ranks - 1 && memory.back() == rank, "the result is wrong");
});

// This pair has a gap inside it, and six bytes, so that chunks end within an element.
const Case host_packs_in_pieces("host_packs_in_pieces", [] {
  struct Pair {
    short value;
    int index;
    bool operator==(const Pair&) const = default;
  };
  constexpr int count = 30001;
  const auto pair = [](int from, int to, int at) {
    return Pair{static_cast<short>(mix(from, to) + at), from - at};
  };
  std::vector<Pair> sent, expected, received(static_cast<size_t>(count) * ranks);
  for (int at = 0; at < count * ranks; ++at) {
    sent.push_back(pair(rank, at / count, at % count));
    expected.push_back(pair(at / count, rank, at % count));
  }
  MPI_Alltoall(sent.data(), count, MPI_SHORT_INT, received.data(), count, MPI_SHORT_INT, comm);
  require(received == expected, "an alltoall is wrong");
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, received.data(), count, MPI_SHORT_INT, comm);
  require(received == sent, "an alltoall in place is wrong");
  for (int at = 0; at < count; ++at) {
    sent[at] = {static_cast<short>(at % ranks == rank ? at % 100 + 1 : 0), rank};
    expected[at] = {static_cast<short>(at % 100 + 1), at % ranks};
  }
  MPI_Allreduce(sent.data(), received.data(), count, MPI_SHORT_INT, MPI_MAXLOC, comm);
  require(std::equal(received.begin(), received.begin() + count, expected.begin()), "an allreduce is wrong");
});

}  // namespace
}  // namespace conformance
