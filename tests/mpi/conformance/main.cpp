#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <map>
#include <set>

#include "call.hpp"

namespace conformance {
namespace {

std::map<std::string, void (*)()>& all_cases() {
  static std::map<std::string, void (*)()> cases;
  return cases;
}

std::map<std::string, std::string> options;
std::string current_word;
const std::set<std::string> known_options = {
    "at",     "bytes", "calls", "comm",       "component", "driver",  "file", "form",    "in_place", "least",
    "memory", "most",  "only",  "operations", "rounds",    "seconds", "seed", "threads", "types",    "ways"};
std::deque<std::string> words_left;
bool prints = false;

void use_comm(const std::string& kind) {
  free_comm(comm);
  comm = make_comm(kind);
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
}

void take_word(const std::string& word) {
  current_word = word;
  if (const size_t equals = word.find('='); equals != std::string::npos) {
    require(known_options.contains(word.substr(0, equals)), "there is no such option");
    options[word.substr(0, equals)] = word.substr(equals + 1);
    if (word.starts_with("comm=")) use_comm(option("comm"));
    if (word.starts_with("memory="))
      Buffer::is_on_device = option("memory") == "device" || (option("memory") == "mixed" && rank % 2 == 1);
    if (word.starts_with("driver=")) set_driver(comm, option("driver"));
    return;
  }
  require(all_cases().contains(word), "there is no such case");
  all_cases()[word]();
  if (prints) std::printf("passed %s\n", word.c_str());
  std::fflush(stdout);
}

// The words after at=exit, and MPI_Finalize, are left for an exit handler.
void take_words() {
  while (!words_left.empty()) {
    const std::string word = words_left.front();
    words_left.pop_front();
    take_word(word);
    if (word == "at=exit") return;
  }
  free_comm(comm);
  if (MPI_Finalize() != MPI_SUCCESS) std::_Exit(1);
}

}  // namespace

MPI_Comm comm = MPI_COMM_WORLD;
int rank, ranks;

Case::Case(const char* name, void (*run)()) { all_cases()[name] = run; }

std::string option(const std::string& name, const std::string& otherwise) {
  require(known_options.contains(name), "a case asks for the unknown option " + name);
  const auto found = options.find(name);
  return found != options.end() && !found->second.empty() ? found->second : otherwise;
}

int64_t number(const std::string& name, int64_t otherwise) {
  return std::stoll(option(name, std::to_string(otherwise)));
}

std::vector<Collective> chosen_collectives() {
  const std::string list = "," + option("only") + ",";
  std::vector<Collective> chosen;
  for (int id = 0; id < collective_count; ++id) {
    if (list == ",," || list.find(std::string(",") + collective_names[id] + ",") != std::string::npos)
      chosen.push_back(static_cast<Collective>(id));
  }
  require(list == ",," || std::ssize(chosen) == std::ranges::count(list, ',') - 1,
          "the option `only` has an unknown name");
  return chosen;
}

void require(bool holds, const std::string& what) {
  if (holds) return;
  std::string given;
  for (const auto& [name, value] : options) given.append(" ").append(name).append("=").append(value);
  std::fprintf(stderr, "FAILED %s on rank %d: %s; options:%s\n", current_word.c_str(), rank, what.c_str(),
               given.c_str());
  sleep_ms(100);  // The launcher drops what it has not passed on yet.
  MPI_Abort(MPI_COMM_WORLD, 1);
}

void sleep_ms(int milliseconds) { usleep(milliseconds * 1000); }

}  // namespace conformance

int main(int argc, char** argv) {
  using namespace conformance;
  words_left.assign(argv + 1, argv + argc);
  // Before anything else registers, so that it runs after every destructor that they do.
  if (std::ranges::count(words_left, "at=exit") != 0) std::atexit(take_words);
  if (std::ranges::count(words_left, "threads=multiple") != 0) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    require(provided == MPI_THREAD_MULTIPLE, "the MPI has no MPI_THREAD_MULTIPLE");
  } else {
    MPI_Init(&argc, &argv);
  }
  start_api();
  use_comm("world");
  prints = rank == 0;
  take_words();
}
