#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace colltool {

// A setting is given as `--mca name VALUE` or COLLTOOL_NAME=VALUE, and is declared exactly once.
struct Setting {
  enum class Kind { flag, integer, size, word, words, text };
  std::string name;
  Kind kind;
  std::string default_value;
  std::string summary;
  std::vector<std::string> allowed = {};  // for word, and for words, which are separated by commas
  bool must_agree = true;                 // on all ranks of a job
  std::vector<std::string> aliases = {};
};

const std::vector<Setting>& settings_table();
// By name or alias, in any letter case; null if there is none.
const Setting* find_setting(std::string_view name);
// What is wrong with giving this value to this name, or "".
std::string setting_problem(std::string_view name, std::string_view value);
// "shm_limit" gives "COLLTOOL_SHM_LIMIT".
std::string environment_name(std::string_view name);

class Settings {
 public:
  static Settings from_environment();

  // An unknown name or a bad value leaves the default in force and adds a warning. Names that start with
  // "plugin_" belong to plugins, and pass unchecked.
  void set(std::string_view name, std::string_view value);
  const std::vector<std::string>& warnings() const { return warnings_; }

  bool is_set(std::string_view name) const;
  const std::string& text(std::string_view name) const;
  bool flag(std::string_view name) const;
  int64_t number(std::string_view name) const;  // an integer or a size
  std::vector<std::string> words(std::string_view name) const;

  // Name and value of all that were set, with values in one spelling.
  const std::map<std::string, std::string, std::less<>>& given() const { return given_; }

 private:
  std::map<std::string, std::string, std::less<>> given_;
  std::vector<std::string> warnings_;
};

// The environment's settings, read at the first call.
const Settings& process_settings();

}  // namespace colltool
