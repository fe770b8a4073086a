#include "base/files.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.hpp"

using namespace colltool;
using namespace std::string_literals;

TEST_CASE("text reads alike however it was saved") {
  CHECK(normalize_text("\xef\xbb\xbfx\r\ny\r", "f") == "x\ny\n");
  CHECK(normalize_text("\xff\xfex\0\r\0\n\0"s, "f") == "x\n");
  CHECK(normalize_text("\0x\0y"s, "f") == "xy");
  CHECK_THROWS_AS(normalize_text("\177ELF\0\0"s, "f"), Error);
}

TEST_CASE("files that cannot be used are refused by name") {
  CHECK_THROWS_WITH(read_file("/", 10), "cannot read '/': Is a directory");
  CHECK_THROWS_AS(read_file("/dev/zero", 1 << 20), Error);
  CHECK_THROWS_WITH(check_writable("/no/such/f"), "cannot write '/no/such/f': No such file or directory");
}

TEST_CASE("writing keeps links, and spares a protected file") {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / ("colltool-files-" + std::to_string(getpid()));
  fs::create_directory(folder);
  fs::create_symlink("target", folder / "link");
  write_file(folder / "link", "first");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(read_file(folder / "target", 10) == "first");

  fs::create_symlink("loop", folder / "loop");
  CHECK_THROWS_AS(write_file(folder / "loop", ""), Error);

  fs::permissions(folder / "target", fs::perms::owner_read);
  if (geteuid() != 0) {
    CHECK_THROWS_AS(write_file(folder / "link", "second"), Error);
    CHECK(read_file(folder / "target", 10) == "first");
  }
  fs::remove_all(folder);
}
