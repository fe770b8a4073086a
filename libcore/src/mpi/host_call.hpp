#pragma once

namespace colltool::mpi {

// A borrowed callable that makes the same call through the host MPI.
class HostCall {
 public:
  template <typename Callable>
  HostCall(const Callable& callable)
      : callable_(&callable),
        invoke_([](const void* target) { return (*static_cast<const Callable*>(target))(); }) {}
  int operator()() const { return invoke_(callable_); }

 private:
  const void* callable_;
  int (*invoke_)(const void*);
};

}  // namespace colltool::mpi
