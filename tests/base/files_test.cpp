#include "base/files.hpp"

#include <doctest/doctest.h>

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
