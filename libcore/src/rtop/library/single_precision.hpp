#pragma once

#include <RTOp.h>

#include <optional>
#include <string>

namespace colltool::rtop {

// An operator on floats or complex floats, made from its twin on doubles, which it hands widened copies a
// block at a time. So the parameters and the state are the twin's, and only targets are rounded to floats.
struct SinglePrecision : RTOp_RTOp_vtbl_t {
  explicit SinglePrecision(const RTOp_RTOp_vtbl_t& twin);
  SinglePrecision(const SinglePrecision&) = delete;
  SinglePrecision& operator=(const SinglePrecision&) = delete;

  const RTOp_RTOp_vtbl_t& wide;
  std::string letters;
  std::optional<size_t> index_at;  // in the parameters of an operator that touches only that element
};

}  // namespace colltool::rtop
