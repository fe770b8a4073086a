#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "call.hpp"

namespace conformance {
namespace {

std::map<std::string, void (*)()>& all_cases() {
  static std::map<std::string, void (*)()> cases;
  return cases;
}

std::map<std::string, std::string> options;
std::string current_word;

void use_comm(const std::string& kind) {
  free_comm(comm);
  comm = make_comm(kind);
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
}

void take_word(const std::string& word, bool prints) {
  current_word = word;
  if (const size_t equals = word.find('='); equals != std::string::npos) {
    options[word.substr(0, equals)] = word.substr(equals + 1);
    if (word.starts_with("comm=")) use_comm(option("comm"));
    if (word.starts_with("driver=")) set_driver(comm, option("driver"));
    return;
  }
  require(all_cases().contains(word), "there is no such case");
  all_cases()[word]();
  if (prints) std::printf("passed %s\n", word.c_str());
  std::fflush(stdout);
}

}  // namespace

MPI_Comm comm = MPI_COMM_WORLD;
int rank, ranks;

Case::Case(const char* name, void (*run)()) { all_cases()[name] = run; }

std::string option(const std::string& name, const std::string& otherwise) {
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
  require(!chosen.empty(), "the option `only` names no collective");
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
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (std::find(words.begin(), words.end(), "threads=multiple") != words.end()) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    require(provided == MPI_THREAD_MULTIPLE, "the MPI has no MPI_THREAD_MULTIPLE");
  } else {
    MPI_Init(&argc, &argv);
  }
  start_api();
  use_comm("world");
  const bool prints = rank == 0;
  for (const std::string& word : words) take_word(word, prints);
  free_comm(comm);
  return MPI_Finalize();
}
