#pragma once

#include <pthread.h>

#include <new>
#include <utility>

namespace colltool {

// One T for each thread that asks. Unlike a thread_local object, it outlasts the exit handlers of the thread
// that calls exit(), and is made again if a program's own thread destructor still needs it.
template <typename T>
class PerThread {
 public:
  static T& get() { return value_ != nullptr ? *value_ : make(); }

 private:
  static pthread_key_t make_key() {
    pthread_key_t key{};
    if (pthread_key_create(&key, [](void*) { delete std::exchange(value_, nullptr); }) != 0)
      throw std::bad_alloc();
    return key;
  }

  [[gnu::noinline]] static T& make() {
    static const pthread_key_t key = make_key();
    value_ = new T;
    pthread_setspecific(key, value_);
    return *value_;
  }

  static inline thread_local T* value_ = nullptr;
};

}  // namespace colltool
