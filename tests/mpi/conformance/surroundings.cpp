// What a program may do to its threads, its arithmetic and its memory around a collective.
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cstdio>
#include <thread>

#include "call.hpp"

namespace conformance {
namespace {

// Exact sums, so that only colltool's own arithmetic could trap.
const Case with_traps("with_traps", [] {
  std::vector<double> values(400'000);
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  for (int round = 0; round < 4; ++round) {
    std::ranges::fill(values, 1.0);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, comm);
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, comm,
                   &request);
    if (rank == 0) sleep_ms(5);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    require(values.back() == ranks * ranks, "the sum is wrong");
  }
  require(fegetexcept() == FE_ALL_EXCEPT && std::fetestexcept(FE_ALL_EXCEPT) == 0,
          "the traps or flags have changed");
  fedisableexcept(FE_ALL_EXCEPT);
});

const Case tiny_products("tiny_products", [] {
  std::vector<float> factors(ranks), products(ranks);
  for (int at = 0; at < ranks; ++at) factors[at] = (at + rank) % ranks < ranks / 2 ? 1e-30F : 1e18F;
  MPI_Allreduce(factors.data(), products.data(), ranks, MPI_FLOAT, MPI_PROD, comm);
});

const Case short_lived_threads("short_lived_threads", [] {
  const auto heap_after = [](int threads) {
    for (int turn = 0; turn < threads; ++turn) {
      Call call({.collective = Collective::allreduce, .comm = comm, .count = 1});
      if (rank != 0) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
      call.start();
      for (int peer = 1; rank == 0 && peer < ranks; ++peer) MPI_Send(nullptr, 0, MPI_INT, peer, 0, comm);
      std::thread([&] {
        call.finish();
        run({.collective = Collective::barrier, .comm = comm}, Form::blocking);
      }).join();
    }
    return static_cast<int64_t>(mallinfo2().uordblks);
  };
  const int64_t before = heap_after(100);
  // The report's timesheets under way are one or two more or less, of 14 KB each.
  require(heap_after(1000) - before < 1000 * 50, "threads leave memory behind");
});

// One element, in two parts, from a lower bound that is not zero.
const Case gapless_type("gapless_type", [] {
  constexpr int half = 40 << 20, skipped = 24;
  std::vector<char> data(skipped + 2 * half, static_cast<char>(rank + 1));
  MPI_Datatype type{};
  MPI_Type_indexed(2, std::array{half, half}.data(), std::array{skipped, skipped + half}.data(), MPI_CHAR,
                   &type);
  MPI_Type_commit(&type);
  const int64_t before = memory_figure("VmHWM");
  MPI_Bcast(data.data(), 1, type, 0, comm);
  require(memory_figure("VmHWM") - before < half / 2, "the buffer was copied");
  require(std::ranges::count(data, 1) == (rank == 0 ? std::ssize(data) : 2 * half) && data.back() == 1,
          "the data is wrong");
  MPI_Type_free(&type);
});

const Case address_space("address_space", [] {
  if (rank == 0) std::printf("address_space %ld\n", memory_figure("VmSize"));
});

#if MPI_VERSION >= 4
const Case open_session("open_session", [] {
  MPI_Session never_closed{};
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &never_closed);
});
#endif

}  // namespace
}  // namespace conformance
