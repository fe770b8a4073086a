#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <vector>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"

namespace colltool {
namespace {

[[noreturn]] void fail_on_file(std::string_view action, const std::string& path) {
  throw Error(fmt::format("cannot {} '{}': {}", action, printable(path), std::strerror(errno)));
}

// iconv takes the byte order from the mark.
std::string utf16_to_utf8(std::string_view bytes, const std::string& path) {
  std::string text(bytes.size() * 2, '\0');
  char* from = const_cast<char*>(bytes.data());
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (converter != reinterpret_cast<iconv_t>(-1)) {
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
  }
  if (unread != 0) {
    throw Error(fmt::format("'{}' starts as UTF-16 but is not valid at byte {}; save it as UTF-8",
                            printable(path), bytes.size() - unread));
  }
  text.resize(text.size() - room);
  return text;
}

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

// Through any symbolic link, which is to stay a link even if its target is yet to be made.
std::string final_target(const std::string& path) {
  constexpr int most_links = 40;
  std::filesystem::path target = path;
  for (int links = 0; links < most_links; ++links) {
    std::error_code is_no_link;
    const std::filesystem::path next = std::filesystem::read_symlink(target, is_no_link);
    if (is_no_link) return target;
    target = target.parent_path() / next;
  }
  errno = ELOOP;
  fail_on_file("write", path);
}

}  // namespace

std::string read_file(const std::string& path, uint64_t limit_bytes) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail_on_file("read", path);
  std::string content;
  std::vector<char> piece(65536);
  for (ssize_t got = 0; (got = read(file.get(), piece.data(), piece.size())) != 0;) {
    if (got < 0 && errno != EINTR) fail_on_file("read", path);
    if (got > 0) content.append(piece.data(), got);
    if (content.size() > limit_bytes) {
      throw Error(fmt::format("'{}' is longer than the limit of {} bytes; is it the right file?",
                              printable(path), format_size(limit_bytes)));
    }
  }
  return content;
}

std::string normalize_text(std::string_view bytes, const std::string& path) {
  std::string converted;
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    converted = utf16_to_utf8(bytes, path);
    bytes = converted;
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  if (bytes.find('\0') != std::string_view::npos) {
    throw Error(fmt::format(
        "'{}' is binary data, UTF-32, or UTF-16 without its byte-order mark; give a file saved as UTF-8",
        printable(path)));
  }
  std::string text;
  text.reserve(bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] == '\r' && i + 1 < bytes.size() && bytes[i + 1] == '\n') continue;
    text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  // No error: such bytes are mostly in comments, and a file's name may hold any.
  if (const size_t bad = find_invalid_utf8(text); bad != std::string::npos) {
    notice(
        fmt::format("{}:{}: warning: the byte {} is not UTF-8, and is taken as it is; save the file as UTF-8",
                    printable(path), std::count(text.begin(), text.begin() + bad, '\n') + 1,
                    printable(text.substr(bad, 1))));
  }
  return text;
}

void write_file(const std::string& path, std::string_view content) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {  // A pipe or a device cannot be replaced.
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream || !write_all(stream.get(), content)) fail_on_file("write", path);
    return;
  }
  check_writable(path);
  const std::string target = final_target(path);
  // Process ids alone repeat between nodes and containers, and a killed writer leaves its draft.
  const std::string draft =
      fmt::format("{}.{}-{:x}.part", target, getpid(),
                  std::chrono::system_clock::now().time_since_epoch().count() & 0xffffffff);
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) fail_on_file("write", path);
  if (exists) fchmod(file.get(), old.st_mode & 0777);
  if (write_all(file.get(), content) && fsync(file.get()) == 0 && rename(draft.c_str(), target.c_str()) == 0)
    return;
  const int cause = errno;
  unlink(draft.c_str());
  errno = cause;
  fail_on_file("write", path);
}

void check_writable(const std::string& path) {
  struct stat old {};
  if (stat(path.c_str(), &old) == 0) {
    errno = EISDIR;
    // Renaming would replace even a file that its owner has protected.
    if (S_ISDIR(old.st_mode) || access(path.c_str(), W_OK) != 0) fail_on_file("write", path);
    if (!S_ISREG(old.st_mode)) return;
  }
  const std::string target = final_target(path);
  const size_t slash = target.rfind('/');
  const std::string folder = slash == std::string::npos ? "." : target.substr(0, slash + 1);
  if (access(folder.c_str(), W_OK | X_OK) != 0) fail_on_file("write", path);
}

}  // namespace colltool
