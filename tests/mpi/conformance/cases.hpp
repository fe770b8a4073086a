// The program's words are taken in order: NAME=VALUE sets an option, and any other word runs that case.
#pragma once

#include <string>

#include "../trial/trial.hpp"

namespace conformance {

#ifdef OPEN_MPI
constexpr bool is_open_mpi = true;
#else
constexpr bool is_open_mpi = false;
#endif

struct Case {
  Case(const char* name, void (*run)());
};

// The communicator of the latest comm=KIND, which is MPI_COMM_WORLD at first.
extern MPI_Comm comm;
extern int rank, ranks;

std::string option(const std::string& name, const std::string& otherwise = "");
int64_t number(const std::string& name, int64_t otherwise);
// Those that the option `only` lists, or all.
std::vector<Collective> chosen_collectives();

// Ends the job unless it holds.
void require(bool holds, const std::string& what);
void sleep_ms(int milliseconds);

// world, self, dup, idup, halves, reversed, cart, shared, group, or a list of world ranks such as 2,0,3.
// The ranks left out of a list get a communicator of their own.
MPI_Comm make_comm(const std::string& kind);
void free_comm(MPI_Comm& made);

// A figure of /proc/self/status, in bytes.
int64_t memory_figure(const std::string& name);

}  // namespace conformance
