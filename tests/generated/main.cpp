// Runs the programs of a range of seeds, and prints a digest of each on each rank.
#include <cstdio>
#include <cstdlib>
#include <map>

#include "host.hpp"
#include "program.hpp"

namespace generated {
namespace {

constexpr const char* usage =
    "usage: generated_programs FIRST_SEED LAST_SEED single|funneled|serialized|multiple "
    "main|atexit|destructor FOLDER digests|steps\n";

struct Options {
  uint64_t last_seed;
  std::string folder;
  bool prints_steps;
} options;

// Small blocks of the heap, which take the place of whatever has been freed, and which no MPI call may touch.
using Bait = std::vector<std::vector<char>>;

void run_program(const std::string& name, uint64_t seed, const Bait& bait = {}) {
  const Communicator world(MPI_COMM_WORLD, "world");
  Journal journal(name, world.rank, options.prints_steps);
  Program program{journal, options.folder, {world}};
  run_steps(program, seed, Random(~seed).between(6, 20));

  const Journal::Entry entry = journal.begin("last", "allreduce, and a look at the heap");
  const uint64_t own = mix(seed, world.rank);
  uint64_t sum = 0;
  MPI_Allreduce(&own, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  for (const std::vector<char>& block : bait) sum = mix(sum, hash_of(block.data(), block.size()));
  entry.record(sum);
  journal.print_digest();
  // So that a crash in the next program is not laid to this one.
  PMPI_Barrier(MPI_COMM_WORLD);
}

void work_and_finalize() {
  Bait bait;
  for (int bytes = 8; bytes <= 1024; bytes += 16) bait.insert(bait.end(), 8, std::vector<char>(bytes, 'x'));
  run_program("exit", mix(options.last_seed, 0), bait);
  MPI_Finalize();
}

// Over UCX, MPICH 5.0 hangs in many of these programs. Over libfabric it yields by itself.
void avoid_ucx() {
  setenv("MPIR_CVAR_CH4_NETMOD", "ofi", 0);
  setenv("FI_PROVIDER", "tcp", 0);
  setenv("FI_TCP_IFACE", "lo", 0);
  setenv("MPIR_CVAR_POLLS_BEFORE_YIELD", "4", 0);
}

struct FinalizesWhenDestroyed {
  ~FinalizesWhenDestroyed() { work_and_finalize(); }
};

}  // namespace
}  // namespace generated

int main(int count, char** words) {
  using namespace generated;
  const std::map<std::string, int> levels = {{"single", MPI_THREAD_SINGLE},
                                             {"funneled", MPI_THREAD_FUNNELED},
                                             {"serialized", MPI_THREAD_SERIALIZED},
                                             {"multiple", MPI_THREAD_MULTIPLE}};
  const std::string ending = count == 7 ? words[4] : "";
  if ((ending != "main" && ending != "atexit" && ending != "destructor") || !levels.contains(words[3])) {
    std::fputs(usage, stderr);
    return 2;
  }
  options = {std::stoull(words[2]), words[5], words[6] == std::string("steps")};

  if (host::mpich >= 5) avoid_ucx();
  int level = levels.at(words[3]);
  if (level == MPI_THREAD_SINGLE) {
    MPI_Init(nullptr, nullptr);
  } else {
    MPI_Init_thread(nullptr, nullptr, level, &level);
  }
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  // Before the first collective, so that what it sets up is destroyed before these run.
  if (ending == "atexit") std::atexit(work_and_finalize);
  if (ending == "destructor") static const FinalizesWhenDestroyed finalizer;

  for (uint64_t seed = std::stoull(words[1]); seed <= options.last_seed; ++seed)
    run_program(std::to_string(seed), seed);
  if (ending == "main") work_and_finalize();
}
