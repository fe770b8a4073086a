// Where in the program a call comes from.
#pragma once

#include "team/call.hpp"

namespace colltool::observe {

// For the function through which a call enters, with its return address and its canonical frame address.
void note_caller(const void* return_address, const void* frame);
// That of this thread's latest call: the first place outside colltool and the MPI's language bindings.
team::Site latest_site();

}  // namespace colltool::observe
