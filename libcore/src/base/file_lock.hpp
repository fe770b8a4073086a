#pragma once

#include <string>

#include "base/descriptor.hpp"

namespace colltool {

// While one lives, no other process has one for this file, also on other nodes where the file system has
// locks. It holds across one write_file, and ends with the process.
class FileLock {
 public:
  // Makes an empty file if there is none. Throws Error, also if another process keeps the lock for long.
  explicit FileLock(const std::string& path);

 private:
  Descriptor file_;
};

}  // namespace colltool
