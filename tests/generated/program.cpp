#include "program.hpp"

#include <chrono>
#include <thread>

#include "host.hpp"

namespace generated {
namespace {

int thread_level() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level;
}

// Now and then for so long that a waiting rank goes to sleep.
void late_rank(Step& step) {
  const int microseconds = step.common.percent(2) ? 120'000 : step.common.between(100, 2000);
  if (step.common.below(step.comm.size) == step.comm.rank) {
    step.begin("late by " + std::to_string(microseconds) + " us");
    std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
  }
  any_collective(step);
}

void short_lived_thread(Step& step) {
  if (thread_level() < MPI_THREAD_SERIALIZED) return any_collective(step);
  step.begin("two short-lived threads: one makes a collective, and one ends all requests");
  std::thread(any_collective, std::ref(step)).join();
  std::thread(finish_requests, std::ref(step)).join();
}

void concurrent_threads(Step& step) {
  if (thread_level() < MPI_THREAD_MULTIPLE) return short_lived_thread(step);
  const std::string name = step.begin("threads, each with a duplicate").step;
  std::vector<Program> programs;
  for (int i = step.common.between(2, 3); i > 0; --i) {
    MPI_Comm duplicate = MPI_COMM_NULL;
    MPI_Comm_dup(step.comm.handle, &duplicate);
    programs.push_back({step.program.journal,
                        step.program.folder,
                        {Communicator(duplicate, "the thread's duplicate")},
                        name + "." + std::to_string(i) + "."});
  }
  std::vector<std::thread> threads;
  threads.reserve(programs.size());
  for (Program& program : programs) threads.emplace_back(run_steps, std::ref(program), step.common.bits(), 4);
  for (std::thread& thread : threads) thread.join();
  for (Program& program : programs) MPI_Comm_free(&program.communicators[0].handle);
}

struct Choice {
  int weight;
  void (*run)(Step&);
  bool needs_first_thread = false;
};

constexpr Choice choices[] = {
    {50, any_collective},          {4, blocking_messages},
    {10, nonblocking_messages},    {3, persistent_messages},
    {4, send_across_collective},   {2, partitioned_messages},
    {8, finish_requests},          {5, late_rank},
    {3, short_lived_thread},       {2, one_sided_calls, true},
    {3, concurrent_threads, true}, {2, file_calls, true},
};

void any_step(Step& step) {
  int total = 0;
  for (const Choice& choice : choices) total += choice.weight;
  int draw = step.common.below(total);
  const Choice* chosen = choices;
  for (; draw >= chosen->weight; ++chosen) draw -= chosen->weight;
  const bool is_allowed = !chosen->needs_first_thread || step.program.thread_name.empty();
  // Open MPI 4's windows fail under MPI_THREAD_MULTIPLE, and those of disjoint communicators share a file.
  const bool host_fails = host::open_mpi == 4 && chosen->run == one_sided_calls;
  (is_allowed && !host_fails ? chosen->run : any_collective)(step);
}

}  // namespace

Communicator::Communicator(MPI_Comm made, std::string origin) : handle(made), name(std::move(origin)) {
  if (handle == MPI_COMM_NULL) return;
  MPI_Comm_rank(handle, &rank);
  MPI_Comm_size(handle, &size);
}

Journal::Entry Step::begin(const std::string& description) {
  const std::string place =
      comm.name + ", rank " + std::to_string(comm.rank) + " of " + std::to_string(comm.size);
  return program.journal.begin(program.thread_name + std::to_string(++program.entries),
                               description + " [" + place + "]");
}

// The list of communicators is as long on every rank, so that all agree on which one a step uses.
void run_steps(Program& program, uint64_t seed, int count) {
  std::vector<Communicator>& all = program.communicators;
  Random random(seed);
  const auto run_on = [&](Communicator& comm, const auto& action) {
    const uint64_t common = random.bits();
    Step step{program, comm, Random(common), Random(mix(common, ~all[0].rank))};
    if (comm.handle != MPI_COMM_NULL) action(step);
  };
  for (int i = 0; i < count; ++i) {
    const int newest = static_cast<int>(all.size()) - 1;
    const int chosen = random.percent(40) ? newest : random.below(newest + 1);
    if (random.percent(12)) {
      Communicator made(MPI_COMM_NULL, "");
      run_on(all[chosen], [&](Step& step) { made = new_communicator(step); });
      all.push_back(made);
    } else if (chosen > 0 && random.percent(8)) {
      run_on(all[chosen], free_communicator);
      all.erase(all.begin() + chosen);
    } else {
      run_on(all[chosen], any_step);
    }
  }
  run_on(all[0], finish_requests);
  for (; all.size() > 1; all.pop_back()) run_on(all.back(), free_communicator);
}

}  // namespace generated
