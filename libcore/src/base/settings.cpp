#include "base/settings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool {
namespace {

constexpr std::string_view environment_prefix = "COLLTOOL_";

bool is_among(const std::vector<std::string>& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool belongs_to_a_plugin(std::string_view name) { return to_lower(name).starts_with("plugin_"); }

// The value in its one spelling, if it is valid.
std::optional<std::string> canonical_value(const Setting& setting, std::string_view value) {
  const std::string word = to_lower(trim(value));
  switch (setting.kind) {
    case Setting::Kind::flag:
      if (word == "1" || word == "true" || word == "yes" || word == "on") return "1";
      if (word == "0" || word == "false" || word == "no" || word == "off") return "0";
      break;
    case Setting::Kind::integer:
      if (const auto number = parse_integer(word); number && *number >= 0) return std::to_string(*number);
      break;
    case Setting::Kind::size:
      if (const auto bytes = parse_size(word)) return format_size(*bytes);
      break;
    case Setting::Kind::word:
      if (is_among(setting.allowed, word)) return word;
      break;
    case Setting::Kind::words: {
      const std::vector<std::string> words = split(word, ',');
      const auto is_allowed = [&](const std::string& item) { return is_among(setting.allowed, item); };
      if (std::all_of(words.begin(), words.end(), is_allowed)) return join(words, ",");
      break;
    }
    case Setting::Kind::text: return std::string(value);
  }
  return std::nullopt;
}

std::string expected_value(const Setting& setting) {
  switch (setting.kind) {
    case Setting::Kind::flag: return "1 or 0";
    case Setting::Kind::integer: return "a whole number, 0 or more";
    case Setting::Kind::size: return "a size such as 4096, 64K or 1M";
    case Setting::Kind::words: return "a list, with commas, from: " + join(setting.allowed, ", ");
    default: return "one of: " + join(setting.allowed, ", ");
  }
}

}  // namespace

const Setting* find_setting(std::string_view name) {
  const std::string lowered = to_lower(name);
  for (const Setting& setting : settings_table()) {
    if (setting.name == lowered || is_among(setting.aliases, lowered)) return &setting;
  }
  return nullptr;
}

std::string setting_problem(std::string_view name, std::string_view value) {
  if (const Setting* setting = find_setting(name)) {
    if (canonical_value(*setting, value)) return "";
    return fmt::format("setting '{}' cannot be '{}': give {}", setting->name, printable(value),
                       expected_value(*setting));
  }
  if (belongs_to_a_plugin(name)) return "";
  std::vector<std::string> names;
  for (const Setting& setting : settings_table()) {
    names.push_back(setting.name);
    names.insert(names.end(), setting.aliases.begin(), setting.aliases.end());
  }
  // The switch of Open MPI's tuned is spelt most like dump_dynamic_rules, which is not what it means.
  const bool is_tuned_switch = to_lower(name).ends_with("use_dynamic_rules");
  const std::string hint = did_you_mean(is_tuned_switch ? "use_dynamic_file_rules" : name, names);
  return fmt::format("unknown setting '{}'{}", printable(to_lower(name)),
                     hint.empty() ? "; colltool(7) lists them" : hint);
}

std::string environment_name(std::string_view name) {
  return std::string(environment_prefix) + to_upper(name);
}

Settings Settings::from_environment() {
  Settings settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view pair = *entry;
    if (!pair.starts_with(environment_prefix)) continue;
    pair.remove_prefix(environment_prefix.size());
    const size_t equals = pair.find('=');
    if (equals == std::string_view::npos || equals + 1 == pair.size()) continue;  // Empty means unset.
    settings.set(pair.substr(0, equals), pair.substr(equals + 1));
  }
  return settings;
}

void Settings::set(std::string_view name, std::string_view value) {
  if (std::string problem = setting_problem(name, value); !problem.empty()) {
    warnings_.push_back(std::move(problem));
  } else if (const Setting* setting = find_setting(name)) {
    given_[setting->name] = *canonical_value(*setting, value);
  } else {
    given_[to_lower(name)] = value;
  }
}

bool Settings::is_set(std::string_view name) const { return given_.contains(name); }

const std::string& Settings::text(std::string_view name) const {
  if (const auto found = given_.find(name); found != given_.end()) return found->second;
  const Setting* setting = find_setting(name);
  if (setting == nullptr) throw Error(fmt::format("the setting '{}' is not declared", name));
  return setting->default_value;
}

bool Settings::flag(std::string_view name) const { return text(name) == "1"; }

int64_t Settings::number(std::string_view name) const {
  return static_cast<int64_t>(parse_size(text(name)).value());
}

std::vector<std::string> Settings::words(std::string_view name) const { return split(text(name), ','); }

const Settings& process_settings() {
  static const Settings& settings = *new Settings(Settings::from_environment());  // Outlives exit handlers.
  return settings;
}

}  // namespace colltool
