#include "base/thread.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstring>
#include <string>

#include "base/error.hpp"
#include "base/floating_point.hpp"

namespace colltool {

Thread::Thread(const char* name, std::function<void()> work) : work_(std::move(work)) {
  constexpr size_t stack_bytes = 8 << 20;  // Users' operations run on it, and expect the usual size.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);

  // The new thread inherits both the mask and the traps.
  sigset_t program_signals, own_mask;
  sigfillset(&program_signals);
  for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&program_signals, fault);
  pthread_sigmask(SIG_BLOCK, &program_signals, &own_mask);
  const WithoutTraps without_traps;
  const auto run = [](void* self) -> void* {
    static_cast<Thread*>(self)->work_();
    return nullptr;
  };
  const int error = pthread_create(&handle_, &attributes, run, this);
  pthread_sigmask(SIG_SETMASK, &own_mask, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw Error(std::string("no thread can be started: ") + std::strerror(error));
  pthread_setname_np(handle_, name);
}

Stack stack_of_this_thread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(lowest), reinterpret_cast<uintptr_t>(lowest) + bytes};
}

size_t stack_bytes_left() {
  const Stack stack = stack_of_this_thread();
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return stack.lowest <= frame && frame <= stack.end ? frame - stack.lowest : SIZE_MAX;
}

void exit_after(std::chrono::seconds patience) {
  std::signal(SIGALRM, [](int) { std::_Exit(1); });
  alarm(static_cast<unsigned>(patience.count()));
}

}  // namespace colltool
