// Operations, each with an element on which its result is exact.
#pragma once

#include "buffer.hpp"

namespace generated {

struct Reduction {
  const char* name;
  MPI_Op predefined;  // null for a user's operation
  Element element;
  Layout layout = Layout::predefined;
  MPI_User_function* function = nullptr;
  bool commutes = true;
};

Reduction draw_reduction(Random& random);

}  // namespace generated
