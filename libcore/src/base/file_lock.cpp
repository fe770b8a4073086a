#include "base/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool {

FileLock::FileLock(const std::string& path) {
  using namespace std::chrono_literals;
  constexpr auto patience = 30s;
  constexpr auto pause = 10ms;
  for (auto waited = 0ms; waited < patience; waited += pause) {
    file_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!file_) throw Error(fmt::format("cannot write '{}': {}", printable(path), std::strerror(errno)));
    if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      std::this_thread::sleep_for(pause);
      continue;
    }
    // The last holder may have replaced the file since it was opened.
    struct stat locked {
    }, named{};
    if (fstat(file_.get(), &locked) == 0 && stat(path.c_str(), &named) == 0 && locked.st_ino == named.st_ino)
      return;
  }
  throw Error(fmt::format("cannot write '{}': another process has had it locked for {} s", printable(path),
                          patience.count()));
}

}  // namespace colltool
