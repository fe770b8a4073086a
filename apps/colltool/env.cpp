#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/json_text.hpp"
#include "base/notice.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "cli/launcher.hpp"
#include "cli/preload.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

struct EnvOptions {
  SettingOptions settings;
  std::string format = "sh";
  bool without_preload = false;
  bool as_json = false;
};

struct Variable {
  std::string name;
  std::string value;
  bool is_list;  // the value goes before those that it has
};

// The lines are often saved, so a mistake would otherwise show only later, in other people's jobs.
void check_what_is_saved(const SettingOptions& settings) {
  for (const auto& [name, value] : settings.pairs) {
    if (to_upper(name).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string::npos)
      throw UsageError(fmt::format("'{}' cannot be a variable: a setting's name has letters, digits and _",
                                   printable(name)));
    if (const std::string problem = setting_problem(name, value); !problem.empty()) throw UsageError(problem);
  }
  if (!settings.rules_file.empty() && access(settings.rules_file.c_str(), R_OK) != 0) {
    const std::string cause = std::strerror(errno);
    notice(fmt::format("warning: jobs will need the rules file '{}', which cannot be read now: {}",
                       printable(settings.rules_file), cause));
  }
}

std::vector<Variable> wanted_variables(const EnvOptions& options) {
  const std::string& prefix = install_prefix();
  std::vector<Variable> variables;
  // The system's own folders are searched anyway, and must not move ahead of a module's.
  if (prefix != "/usr") {
    if (prefix.find(':') != std::string::npos)
      throw Error(
          fmt::format("PATH cannot name {}; move colltool to a path with no colon", printable(prefix)));
    variables = {{"PATH", prefix + "/bin", true},
                 {"MANPATH", prefix + "/share/man", true},
                 {"PKG_CONFIG_PATH", prefix + "/lib/pkgconfig", true}};
  }
  // The rest is whatever `colltool run` would add to an empty environment.
  clearenv();
  if (!options.without_preload) enable_preload();
  options.settings.apply();
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    variables.push_back({name, *entry + name.size() + 1, name.starts_with("LD_") || name == "ASAN_OPTIONS"});
  }
  return variables;
}

// `special` characters are replaced by `before`, themselves, and `after`.
std::string escape_each(std::string_view text, std::string_view special, std::string_view before,
                        std::string_view after = "") {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '\n')
      throw Error(fmt::format("'{}' has a line break, which only --json can print", printable(text)));
    escaped += special.find(letter) == std::string_view::npos ? std::string(1, letter)
                                                              : fmt::format("{}{}{}", before, letter, after);
  }
  return escaped;
}

// An empty entry means the current folder in most lists, but the system's pages in MANPATH.
std::string line_for_sh(const Variable& variable) {
  const char* rest = variable.name == "MANPATH" ? R"(":${{{0}-}}")"
                     : variable.is_list         ? R"("${{{0}:+:${0}}}")"
                                                : "";
  return fmt::format("export {}='{}'{};", variable.name, escape_each(variable.value, "'", "'\\", "'"),
                     fmt::format(fmt::runtime(rest), variable.name));
}

// One line with no `if`, since csh's eval joins lines and expands a variable before it tests it.
std::string line_for_csh(const Variable& variable) {
  const char* rest = variable.name == "MANPATH" ? R"(":`printenv {}`")"
                     : variable.is_list         ? R"("`printenv {} | sed /./s/^/:/`")"
                                                : "";
  return fmt::format("setenv {} '{}'{};", variable.name, escape_each(variable.value, "'!", "'\\", "'"),
                     fmt::format(fmt::runtime(rest), variable.name));
}

std::string line_for_modulefile(const Variable& variable) {
  return fmt::format("{} {} \"{}\"", variable.is_list ? "prepend-path" : "setenv", variable.name,
                     escape_each(variable.value, "\\\"$[]{}", "\\"));
}

void print_variables_as_json(const std::vector<Variable>& variables) {
  nlohmann::ordered_json all = {{"version", 1},
                                {"prepend", nlohmann::ordered_json::object()},
                                {"set", nlohmann::ordered_json::object()}};
  for (const Variable& variable : variables)
    all[variable.is_list ? "prepend" : "set"][variable.name] = variable.value;
  fmt::print("{}\n", json_text(all));
}

void print_environment(const EnvOptions& options) {
  check_what_is_saved(options.settings);
  const std::vector<Variable> variables = wanted_variables(options);
  if (options.as_json) return print_variables_as_json(variables);
  const auto line_for = options.format == "sh"    ? line_for_sh
                        : options.format == "csh" ? line_for_csh
                                                  : line_for_modulefile;
  std::string text = options.format == "modulefile"
                         ? fmt::format("#%Module1.0\nmodule-whatis \"colltool {}\"\n", version())
                         : "";
  for (const Variable& variable : variables) text += line_for(variable) + "\n";
  fmt::print("{}", text);
}

void declare_env(Command& command) {
  auto options = std::make_shared<EnvOptions>();
  const Option format = command.option("--format", options->format, "The language of the lines (default: sh)")
                            .one_of({"sh", "csh", "modulefile"});
  command.flag("--no-preload", options->without_preload,
               "Only make the commands, man pages and library findable");
  options->settings.declare(command);
  command.flag("--json", options->as_json, "Print JSON").excludes(format);
  command.examples({"eval \"$(colltool env --rules tuned.yaml)\"",
                    "colltool env --format modulefile > modulefiles/colltool"});
  command.action([options] {
    print_environment(*options);
    return 0;
  });
}

const Subcommand env_command("env", "Print the lines that put colltool into a job script or modulefile",
                             declare_env);

}  // namespace
}  // namespace colltool::cli
