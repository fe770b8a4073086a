#include "base/settings.hpp"

#include <doctest/doctest.h>

using namespace colltool;

TEST_CASE("settings take any spelling of a valid value") {
  Settings settings;
  settings.set("SHM_LIMIT", "2048k");
  settings.set("single_copy", "Off");
  settings.set("disable", "Bcast, iallreduce");
  settings.set("plugin_mine_depth", "3");
  CHECK(settings.warnings().empty());
  CHECK(settings.number("shm_limit") == 2 << 20);
  CHECK(!settings.flag("single_copy"));
  CHECK(settings.words("disable") == std::vector<std::string>{"bcast", "iallreduce"});
  CHECK(settings.text("plugin_mine_depth") == "3");
}

TEST_CASE("a wrong name or value warns and changes nothing") {
  Settings settings;
  settings.set("shm_limt", "1M");
  settings.set("shm_limit", "lots");
  REQUIRE(settings.warnings().size() == 2);
  CHECK(settings.warnings()[0] == "unknown setting 'shm_limt'; did you mean 'shm_limit'?");
  CHECK(settings.warnings()[1].find("'lots'") != std::string::npos);
  CHECK(!settings.is_set("shm_limit"));
}

TEST_CASE("every default is valid") {
  for (const Setting& setting : settings_table()) {
    if (!setting.default_value.empty()) CHECK(setting_problem(setting.name, setting.default_value).empty());
  }
}
