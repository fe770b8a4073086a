#pragma once

#include <pthread.h>

#include <chrono>
#include <cstdint>
#include <functional>

namespace colltool {

// A thread of ours within the program's process: it takes none of the program's signals, no floating-point
// trap, and a stack that does not depend on ulimit -s. It is joined on destruction.
class Thread {
 public:
  // Throws Error if the system refuses.
  Thread(const char* name, std::function<void()> work);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() { pthread_join(handle_, nullptr); }

 private:
  std::function<void()> work_;
  pthread_t handle_{};
};

// What is left of the calling thread's stack. SIZE_MAX where the system cannot tell, as in a user-level
// thread.
size_t stack_bytes_left();

// Empty if it is unknown.
struct Stack {
  uintptr_t lowest = 0;
  uintptr_t end = 0;
};
Stack stack_of_this_thread();

// For a process that is ending and may get stuck. It takes over SIGALRM.
void exit_after(std::chrono::seconds patience);

}  // namespace colltool
