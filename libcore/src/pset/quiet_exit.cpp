#include "pset/quiet_exit.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include "mpi/host.hpp"

namespace colltool::pset {
namespace {

// What unloading the library would run, which includes its own atexit handlers.
void run_destructors(const link_map& library) {
  using Destructor = void (*)();
  ElfW(Addr) first = 0;
  size_t count = 0;
  for (const ElfW(Dyn)* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_FINI_ARRAY) first = library.l_addr + entry->d_un.d_ptr;
    if (entry->d_tag == DT_FINI_ARRAYSZ) count = entry->d_un.d_val / sizeof(Destructor);
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as numbers.
  for (const Destructor* destructor = reinterpret_cast<const Destructor*>(first) + count; count > 0; --count)
    (*--destructor)();
}

}  // namespace

void exit_quietly() {
  // MPICH 5 takes leave of its launcher in an exit handler. Without that, the launcher kills the other ranks.
  Dl_info symbol{};
  void* library = nullptr;
  if (dladdr1(reinterpret_cast<void*>(mpi::host.Finalize), &symbol, &library, RTLD_DL_LINKMAP) != 0)
    run_destructors(*static_cast<const link_map*>(library));
  _exit(0);
}

}  // namespace colltool::pset
