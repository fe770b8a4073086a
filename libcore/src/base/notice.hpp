#pragma once

#include <string_view>

namespace colltool {

// Prints "colltool: <message>" to standard error, once in this process for each distinct message.
void notice(std::string_view message);

// The same, for what all ranks know but cannot agree on: only the launcher's first rank speaks.
void notice_on_first_rank(std::string_view message);

// A copy of the text that lasts as long as the process; equal texts give one address.
const char* interned(std::string_view text);

}  // namespace colltool
