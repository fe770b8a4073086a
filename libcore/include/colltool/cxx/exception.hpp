// Errors. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_CXX_EXCEPTION_HPP
#define COLLTOOL_CXX_EXCEPTION_HPP

#include <mpi.h>

#include <stdexcept>
#include <string>

namespace colltool {

class Exception : public std::runtime_error {
 public:
  Exception(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  // As from the C interface: MPI's for a collective, RTOp.h's for anything in colltool::rtop.
  int code() const noexcept { return code_; }

 private:
  int code_;
};

// Throws unless `code`, from MPI or from colltool's C interface, is MPI_SUCCESS.
inline void check(int code) {
  if (code == MPI_SUCCESS) return;
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  text.resize(static_cast<size_t>(length));
  throw Exception(code, text);
}

}  // namespace colltool
#endif
