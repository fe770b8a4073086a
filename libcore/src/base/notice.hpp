#pragma once

#include <string_view>

namespace colltool {

// Prints "colltool: <message>" to standard error, once in this process for each distinct message.
void notice(std::string_view message);

}  // namespace colltool
