#pragma once

#include <colltool/rtop/table.hpp>

namespace colltool::rtop {

// Runs the body of a C function, which returns a code, and turns an exception into one too.
template <class Body>
int at_boundary(const Body& body) noexcept {
  int code = 0;
  const int thrown = detail::without_exceptions([&] { code = body(); });
  return thrown != 0 ? thrown : code;
}

}  // namespace colltool::rtop
