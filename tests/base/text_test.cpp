#include "base/text.hpp"

#include <doctest/doctest.h>

#include "base/table.hpp"

using namespace colltool;

TEST_CASE("sizes are read with units and written back exactly") {
  CHECK(parse_size("4K") == 4096);
  CHECK(parse_size(" 1 MiB ") == 1 << 20);
  CHECK(parse_size("010") == 10);
  for (const char* bad : {"", "K", "-1", "1.5K", "4X", "9007199254740992K"}) CHECK(!parse_size(bad));
  CHECK(format_size(0) == "0");
  CHECK(format_size(1025) == "1025");
  CHECK(format_size(3 << 20) == "3M");
}

TEST_CASE("pieces are trimmed, and empty ones kept") {
  CHECK(split(" a ,,b\t,", ',') == std::vector<std::string>{"a", "", "b", ""});
  CHECK(split(" \r\n", ',').empty());
  CHECK(join({"", "a", ""}, "|") == "|a|");
}

TEST_CASE("characters are told from bytes") {
  CHECK(find_invalid_utf8("a\u00e9\u6f22") == std::string_view::npos);
  for (const char* bad : {"a\xe9 ", "a\xc0\x80", "a\xed\xa0\x80", "a\xe6\xbc"})
    CHECK(find_invalid_utf8(bad) == 1);
  CHECK(character_start("a\u6f22b", 3) == 1);
  CHECK(character_start("a\u6f22b", 4) == 4);
  CHECK(display_width("") == 0);
  CHECK(display_width("a\u00e9\u6f22") == 4);
  CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
}

TEST_CASE("only near words are suggested") {
  CHECK(did_you_mean("alreduce", {"reduce", "allreduce"}) == "; did you mean 'allreduce'?");
  CHECK(did_you_mean("zebra", {"reduce", "allreduce"}).empty());
}

TEST_CASE("users' text stays text") {
  CHECK(escape_xml("<a b=\"c\">&\x01\xff\xc3\xa9") ==
        "&lt;a b=&quot;c&quot;&gt;&amp;\xef\xbf\xbd\xef\xbf\xbd\xc3\xa9");
  CHECK(printable("a\033[1m\xc3") == "a\\x1b[1m\\xc3");
  Table table({"name", "value"}, "lr");
  table.add({"=1+1", "-2.5"});
  table.add({"a,\"b\"", "7"});
  CHECK(table.csv() == "name,value\n'=1+1,-2.5\n\"a,\"\"b\"\"\",7\n");
  CHECK(table.text() == "name   value\n=1+1    -2.5\na,\"b\"      7\n");
}
