// A program is a list of steps drawn from a seed. Every rank goes through the same list, and a step waits
// only for what that step or an earlier one starts, so by MPI's rule of progress no program can deadlock.
#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <vector>

#include "journal.hpp"
#include "random.hpp"

namespace generated {

struct Communicator {
  Communicator(MPI_Comm made, std::string origin);

  MPI_Comm handle;  // null on a rank that is no member
  std::string name;
  int rank = 0;
  int size = 0;
  int next_tag = 0;
};

enum class RequestKind { message, persistent_message, partitioned, collective, persistent_collective, file };

struct OpenRequest {
  MPI_Request handle;
  RequestKind kind;
  // Records the results, and until then keeps the buffers alive. The status is null if it was ignored.
  std::function<void(const MPI_Status*)> finish;
};

// The state of one thread of a program, on one rank.
struct Program {
  Journal& journal;
  std::string folder;  // for files
  std::vector<Communicator> communicators;
  std::string thread_name;  // empty for the first thread
  std::vector<OpenRequest> requests;
  int entries = 0;
};

struct Step {
  Journal::Entry begin(const std::string& description);

  Program& program;
  Communicator& comm;
  Random common;  // The members of `comm` must make the same draws.
  Random own;
};

void run_steps(Program& program, uint64_t seed, int count);

void blocking_collective(Step& step);
void any_collective(Step& step);
void blocking_messages(Step& step);
void nonblocking_messages(Step& step);
void send_across_collective(Step& step);
void persistent_messages(Step& step);
void partitioned_messages(Step& step);
void one_sided_calls(Step& step);
void file_calls(Step& step);
// Ends all open requests, with a Wait or Test call of this rank's own choice.
void finish_requests(Step& step);
Communicator new_communicator(Step& step);
void free_communicator(Step& step);

}  // namespace generated
