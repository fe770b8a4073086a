// Each rank writes its share of a file, and reads its neighbour's.
#include <unistd.h>

#include "buffer.hpp"
#include "host.hpp"
#include "program.hpp"

namespace generated {
namespace {

constexpr int stripe_bytes = 512;

// Ranks take turns in stripes, so that a collective call has to exchange data.
MPI_File open_share(Step& step, const std::string& path, int mode, int share) {
  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(step.comm.handle, path.c_str(), mode, MPI_INFO_NULL, &file);
  MPI_Datatype stripe = MPI_DATATYPE_NULL, turn = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(stripe_bytes, MPI_BYTE, &stripe);
  MPI_Type_create_resized(stripe, 0, stripe_bytes * step.comm.size, &turn);
  MPI_Type_commit(&turn);
  MPI_File_set_view(file, share * stripe_bytes, MPI_BYTE, turn, "native", MPI_INFO_NULL);
  MPI_Type_free(&turn);
  MPI_Type_free(&stripe);
  return file;
}

void transfer(Step& step, MPI_File file, int bytes, bool writes) {
  const bool is_collective = step.common.percent(70), wants_blocking = step.common.percent(35);
  int thread_level = 0;
  MPI_Query_thread(&thread_level);
  // Open MPI's nonblocking file calls crash if any second thread is inside MPI.
  const bool blocks = wants_blocking || (host::is_open_mpi && thread_level == MPI_THREAD_MULTIPLE);
  const Journal::Entry entry =
      step.begin(std::string(blocks ? "" : "nonblocking ") + (is_collective ? "collective " : "") + "file " +
                 (writes ? "write" : "read") + " of " + std::to_string(bytes) + " bytes");
  Buffer data({"byte", MPI_BYTE, 1}, Layout::predefined, bytes, step.own.bits());
  const auto call = [&](auto write, auto read, auto last) {
    if (writes) {
      write(file, 0, data.address(), bytes, MPI_BYTE, last);
    } else {
      read(file, 0, data.address(), bytes, MPI_BYTE, last);
    }
  };
  if (blocks) {
    call(is_collective ? MPI_File_write_at_all : MPI_File_write_at,
         is_collective ? MPI_File_read_at_all : MPI_File_read_at, MPI_STATUS_IGNORE);
  } else {
    MPI_Request request = MPI_REQUEST_NULL;
    call(is_collective ? MPI_File_iwrite_at_all : MPI_File_iwrite_at,
         is_collective ? MPI_File_iread_at_all : MPI_File_iread_at, &request);
    step.program.requests.push_back({request, RequestKind::file, [](const MPI_Status*) {}});
    any_collective(step);
    finish_requests(step);
  }
  entry.record(data.hash());
  MPI_File_close(&file);
}

}  // namespace

void file_calls(Step& step) {
  // The groups of one split make this step at the same time, each with a file of its own.
  int owner = getpid();
  MPI_Bcast(&owner, 1, MPI_INT, 0, step.comm.handle);
  const std::string path =
      step.program.folder + "/" + std::to_string(owner) + "-" + std::to_string(step.common.bits());
  const int bytes = stripe_bytes * step.common.between(1, 24), rank = step.comm.rank;
  transfer(step, open_share(step, path, MPI_MODE_CREATE | MPI_MODE_RDWR, rank), bytes, true);
  MPI_Barrier(step.comm.handle);
  const int neighbour = (rank + 1) % step.comm.size;
  transfer(step, open_share(step, path, MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE, neighbour), bytes, false);
}

}  // namespace generated
