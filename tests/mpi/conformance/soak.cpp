// Random calls for the option `seconds`, all drawn from the option `seed`.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <deque>

#include "call.hpp"

namespace conformance {
namespace {

class Soak {
 public:
  explicit Soak(uint32_t seed) : state_(seed) {
    for (MPI_Comm& made : comms_) made = draw_comm();
  }
  ~Soak() {
    for (MPI_Comm& made : comms_) free_comm(made);
  }

  // Starts a few calls, and finishes them in an order of this rank's own.
  void run_batch() {
    if (draw(100) == 0) {
      MPI_Comm& replaced = comms_[draw(std::size(comms_))];
      free_comm(replaced);
      replaced = draw_comm();
    }
    std::deque<Call> batch;
    for (uint32_t left = 1 + draw(5); left != 0; --left, ++calls) {
      const auto collective = static_cast<Collective>(draw(collective_count));
      const MPI_Comm on = comms_[draw(std::size(comms_))];
      const int64_t bytes = draw_bytes();
      const auto form = static_cast<Form>(draw(has_api() ? 7 : 3));
      // Other calls with a user's operation go to the host MPI, which gets some of them wrong.
      const bool is_served = form == Form::blocking || form == Form::api_blocking ||
                             (form >= Form::api_blocking && option("threads") == "multiple");
      Call& call = batch.emplace_back(varied(collective, on, bytes, mix(state_, 2), is_served), form);
      if (const uint32_t own = mix(state_, rank + 3); own % 50 == 0) usleep(own / 50 % 2000);
      call.start();
    }
    if (mix(state_, rank + 3) % 2 == 0) {
      for (Call& call : batch) call.finish();
    } else {
      std::for_each(batch.rbegin(), batch.rend(), [](Call& call) { call.finish(); });
    }
  }

  int64_t calls = 0;

 private:
  uint32_t draw(uint32_t choices) { return (state_ = mix(state_, ++draws_)) % choices; }

  MPI_Comm draw_comm() {
    constexpr const char* kinds[] = {"world", "dup", "idup", "halves", "reversed", "cart", "shared", "group"};
    const std::string kind = kinds[draw(std::size(kinds))];
    const MPI_Comm made = make_comm(kind);
    if (kind == "group") MPI_Barrier(made);  // which makes colltool serve it
    return made;
  }

  int64_t draw_bytes() {
    const int64_t power = std::min(int64_t{1} << draw(draw(8) == 0 ? 21 : 14), number("most", 1 << 20));
    const int64_t bytes = draw(2) == 0 ? power + draw(power) : std::max<int64_t>(power + draw(9) - 4, 0);
    return draw(8) == 0 ? bytes : bytes / 4 * 4;
  }

  uint32_t state_;
  uint32_t draws_ = 0;
  MPI_Comm comms_[4]{};
};

// The heap's own slack says nothing about leaks.
int64_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

// Prints the most memory that any rank holds at the end of each tenth of the time.
const Case soak("soak", [] {
  Soak random(number("seed", 1));
  const double start = MPI_Wtime();
  if (rank == 0) std::printf("started\n"), std::fflush(stdout);
  for (int tenth = 1; tenth <= 10; ++tenth) {
    for (int is_over = 0; is_over == 0; MPI_Bcast(&is_over, 1, MPI_INT, 0, comm)) {
      for (int batch = 0; batch < 10; ++batch) random.run_batch();
      is_over = MPI_Wtime() - start >= static_cast<double>(number("seconds", 10) * tenth) / 10 ? 1 : 0;
    }
    int64_t bytes[] = {heap_in_use(), memory_figure("RssShmem")};
    MPI_Allreduce(MPI_IN_PLACE, bytes, 2, MPI_INT64_T, MPI_MAX, comm);
    if (rank == 0) std::printf("calls %ld heap %ld shared %ld\n", random.calls, bytes[0], bytes[1]);
    std::fflush(stdout);
  }
});

}  // namespace
}  // namespace conformance
