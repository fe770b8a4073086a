// The functions that observers see, as small numbers.
#pragma once

#include <string>

#include "team/call.hpp"

namespace colltool::observe {

// A collective in one form, or a function of MPI-IO.
struct CallKind {
  static constexpr int first_file_function = 3 * collective_count;
  int number = 0;

  static CallKind of(const team::Call& call) {
    return {call.file_function >= 0
                ? first_file_function + call.file_function
                : static_cast<int>(call.form) * collective_count + call.operands.call.collective};
  }
  bool is_on_file() const { return number >= first_file_function; }
  Collective collective() const {
    return is_on_file() ? COLLTOOL_BARRIER : static_cast<Collective>(number % collective_count);
  }
  Form form() const { return is_on_file() ? Form::blocking : static_cast<Form>(number / collective_count); }
  // As in "ibcast" or "file_write_all".
  std::string name() const;
  auto operator<=>(const CallKind&) const = default;
};

}  // namespace colltool::observe
