#include "tune/host.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"

namespace colltool::tune {

const bench::Control& required_control(const std::string& name) {
  const bench::Control* control = bench::find_control(name);
  if (control == nullptr)
    throw Error(
        fmt::format("the host MPI has no control variable {}, so its algorithms cannot be forced", name));
  return *control;
}

Choice with_defaults(const Entrant& entrant, const Choice& choice) {
  Choice full = {choice.component, choice.algorithm};
  for (const colltool_parameter& parameter : entrant.parameters) {
    const auto given =
        std::ranges::find(choice.parameters, parameter.name, &std::pair<std::string, int64_t>::first);
    full.parameters.emplace_back(parameter.name,
                                 given != choice.parameters.end() ? given->second : parameter.default_value);
  }
  return full;
}

std::optional<std::string> existing_file(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return std::nullopt;
  if (!std::filesystem::is_regular_file(path, ignored))
    throw Error(
        fmt::format("{} is no regular file, which the host MPI needs; name another", printable(path)));
  std::string bytes = read_file(path, rules::file_bytes_limit);
  return bytes.empty() ? std::nullopt : std::optional(std::move(bytes));
}

void require_valid(const rules::Reading& reading, std::string_view advice) {
  for (const rules::Diagnostic& found : reading.findings.sorted()) {
    if (found.severity == rules::Severity::error)
      throw Error(
          fmt::format("{}: {}; {}", rules::location(reading.file.path, found.place), found.message, advice));
  }
}

void add_inherited(std::vector<Variable>& variables, const char* pattern) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (name.size() < text.size() && fnmatch(pattern, name.c_str(), 0) == 0)
      variables.emplace_back(name, text.substr(name.size() + 1));
  }
}

}  // namespace colltool::tune
