// Errors and requests. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_CXX_REQUEST_HPP
#define COLLTOOL_CXX_REQUEST_HPP

#include <colltool/colltool.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace colltool {

class Exception : public std::runtime_error {
 public:
  Exception(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  // For MPI_Error_class.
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
  text.resize(length);
  throw Exception(code, text);
}

// Owns a nonblocking or persistent collective. One that is still running is waited for, never abandoned.
class [[nodiscard]] Request {
 public:
  Request() = default;
  explicit Request(colltool_request handle) : handle_(handle) {}
  Request(Request&& other) noexcept : handle_(other.release()) {}
  Request& operator=(Request&& other) noexcept {
    const Request old(std::exchange(handle_, other.release()));
    return *this;
  }
  ~Request() {
    int is_finalized = 0;
    if (handle_ == COLLTOOL_REQUEST_NULL || (MPI_Finalized(&is_finalized), is_finalized != 0)) return;
    colltool_wait(&handle_);
    if (handle_ != COLLTOOL_REQUEST_NULL) colltool_request_free(&handle_);
  }

  void start() { check(colltool_start(&handle_)); }
  void wait() { check(colltool_wait(&handle_)); }
  [[nodiscard]] bool test() {
    int is_done = 0;
    check(colltool_test(&handle_, &is_done));
    return is_done != 0;
  }

  // Hands the request over to the C interface.
  colltool_request release() noexcept { return std::exchange(handle_, COLLTOOL_REQUEST_NULL); }

 private:
  colltool_request handle_ = COLLTOOL_REQUEST_NULL;
};

}  // namespace colltool
#endif
