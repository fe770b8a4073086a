// Requests. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_CXX_REQUEST_HPP
#define COLLTOOL_CXX_REQUEST_HPP

#include <colltool/colltool.h>

#include <colltool/cxx/exception.hpp>
#include <utility>

namespace colltool {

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
