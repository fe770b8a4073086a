// One-sided calls whose epoch spans a collective, or whose target is inside one.
#include <algorithm>
#include <cstdlib>

#include "buffer.hpp"
#include "program.hpp"

namespace generated {

void one_sided_calls(Step& step) {
  enum class Epoch { fence, lock_before_collective, lock_across_collective };
  constexpr const char* epoch_names[] = {"fence", "lock before a collective", "lock across a collective"};
  const auto epoch = Epoch(step.common.below(3));
  const bool is_allocated = step.common.percent(50);
  const int words = 2 * (step.common.bytes() / 16 + 1);
  const int rank = step.comm.rank, target = (rank + 1) % step.comm.size;
  const Journal::Entry entry =
      step.begin(std::string(is_allocated ? "allocated" : "created") + " window, " +
                 std::to_string(8 * words) + " bytes a call, " + epoch_names[static_cast<int>(epoch)]);

  // A third each for the put, the accumulate and the get.
  const size_t bytes = 3 * 8 * words;
  uint64_t* exposed = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  if (is_allocated) {
    MPI_Win_allocate(bytes, 8, MPI_INFO_NULL, step.comm.handle, &exposed, &window);
  } else {
    constexpr size_t page = 4096;  // MPICH 4.0 over UCX crashes on a window that starts elsewhere.
    exposed = static_cast<uint64_t*>(std::aligned_alloc(page, (bytes / page + 1) * page));
    MPI_Win_create(exposed, bytes, 8, MPI_INFO_NULL, step.comm.handle, &window);
  }
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
  std::generate_n(exposed, 3 * words, [&] { return step.own.bits(); });
  MPI_Win_unlock(rank, window);
  MPI_Barrier(step.comm.handle);

  const Element word{"uint64", MPI_UINT64_T, 8};
  Buffer out(word, Layout::predefined, words, step.own.bits()), in(word, Layout::predefined, words, 0);
  const bool is_idle = step.own.percent(30);
  if (epoch == Epoch::fence) {
    MPI_Win_fence(0, window);
  } else if (!is_idle) {
    MPI_Win_lock(step.own.one_of({MPI_LOCK_SHARED, MPI_LOCK_EXCLUSIVE}), target, 0, window);
  }
  if (!is_idle) {
    MPI_Put(out.address(), words, word.scalar, target, 0, words, word.scalar, window);
    MPI_Accumulate(out.address(), words, word.scalar, target, words, words, word.scalar, MPI_SUM, window);
    MPI_Get(in.address(), words, word.scalar, target, 2 * words, words, word.scalar, window);
  }
  if (epoch == Epoch::lock_before_collective && !is_idle) MPI_Win_unlock(target, window);
  any_collective(step);
  if (epoch == Epoch::lock_across_collective && !is_idle) MPI_Win_unlock(target, window);
  if (epoch == Epoch::fence) MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  MPI_Barrier(step.comm.handle);

  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
  entry.record(mix(hash_of(exposed, bytes), in.hash()));
  MPI_Win_unlock(rank, window);
  MPI_Win_free(&window);
  if (!is_allocated) std::free(exposed);
}

}  // namespace generated
