// Splits that fail with an error handler that throws, and splits in short-lived threads and in an exit
// handler.
#include <colltool/colltool.h>
#include <malloc.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace {

void throw_error(MPI_Comm* /*comm*/, int* /*code*/, ...) { throw std::runtime_error("from the handler"); }

template <typename Call>
void show_exception(Call call) {
  try {
    std::printf("returned %d\n", call());
  } catch (const std::runtime_error& error) {
    std::printf("caught %s\n", error.what());
  }
}

void split(const char* hint) {
  MPI_Comm part = MPI_COMM_NULL;
  colltool_comm_split(MPI_COMM_WORLD, hint, 0, &part);
  if (part != MPI_COMM_NULL) MPI_Comm_free(&part);
}

long bytes_after_threads(int count) {
  for (int thread = 0; thread < count; ++thread) std::thread(split, "l5cache").join();
  return static_cast<long>(mallinfo2().uordblks);
}

void finish() {
  std::puts(colltool_split_explanation());
  split("last");
  std::puts(colltool_split_explanation());
  MPI_Finalize();
}

}  // namespace

int main() {
  std::atexit(finish);
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(throw_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);

  MPI_Comm part = MPI_COMM_NULL;
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "shmem_topo", "core");
  show_exception([&] { return MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, info, nullptr); });
  MPI_Info_free(&info);
  show_exception([&] { return colltool_comm_split(MPI_COMM_WORLD, "switch_level:1", 0, &part); });
  show_exception([&] { return colltool_comm_split(MPI_COMM_WORLD, "core", 0, nullptr); });

  const long before = bytes_after_threads(20);
  std::puts(bytes_after_threads(200) - before < 200 * 16 ? "threads leave nothing" : "threads leak");
  split("first");
}
