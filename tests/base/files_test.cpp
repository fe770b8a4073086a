#include "base/files.hpp"

#include <doctest/doctest.h>
#include <pthread.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.hpp"

using namespace colltool;
using namespace std::string_literals;

TEST_CASE("text reads alike however it was saved") {
  CHECK(normalize_text("\xef\xbb\xbfx\r\ny\r", "f") == "x\ny\n");
  CHECK(normalize_text("\xff\xfex\0\r\0\n\0"s, "f") == "x\n");
  CHECK(normalize_text("\xfe\xff\0x\0\xe9"s, "f") == "x\xc3\xa9");
  CHECK_THROWS_WITH(
      normalize_text("\0x\0y"s, "f"),
      "'f' is binary data, UTF-32, or UTF-16 without its byte-order mark; give a file saved as UTF-8");
  CHECK_THROWS_WITH(normalize_text("\xff\xfex\0y"s, "f"),
                    "'f' starts as UTF-16 but is not valid at byte 4; save it as UTF-8");
  CHECK(normalize_text("caf\xe9", "f") == "caf\xe9");
  CHECK_THROWS_AS(normalize_text("\177ELF\0\0"s, "f"), Error);
}

TEST_CASE("files that cannot be used are refused by name") {
  CHECK_THROWS_WITH(read_file("/", 10), "cannot read '/': Is a directory");
  CHECK_THROWS_AS(read_file("/dev/zero", 1 << 20), Error);
  CHECK_THROWS_WITH(check_writable("/no/such/f"), "cannot write '/no/such/f': No such file or directory");
}

TEST_CASE("reading a file needs little stack") {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::max<size_t>(48 << 10, PTHREAD_STACK_MIN));
  pthread_attr_setguardsize(&attributes, 1 << 20);  // A large frame could step over the usual page.
  const auto read_readme = [](void* text) -> void* {
    *static_cast<std::string*>(text) = read_file(COLLTOOL_SOURCE_DIR "/README.md", 1 << 20);
    return nullptr;
  };
  std::string text;
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, read_readme, &text) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  CHECK(text.find("colltool") != std::string::npos);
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
