// Tells a model of every access that code compiled with -fsanitize=thread makes, and of every memcpy.
#pragma once

#include <utility>

#include "caches.hpp"

namespace traffic {

// Null while nothing is to be told.
inline Caches* listener = nullptr;

// The model shares library code with what it watches, so it must not hear itself.
template <typename Tell>
void tell(Tell what) {
  Caches* const caches = std::exchange(listener, nullptr);
  if (caches != nullptr) what(*caches);
  listener = caches;
}

}  // namespace traffic
