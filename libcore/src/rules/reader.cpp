#include "rules/reader.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "rules/yaml.hpp"

namespace colltool::rules {

Reading read_rules(std::string_view bytes, const std::string& path, const ReadOptions&) {
  Reading reading;
  try {
    reading.text = normalize_text(bytes, path);
    reading.file = read_yaml(reading.text, reading.findings);
  } catch (Unreadable& failure) {
    reading.findings.add(std::move(failure.diagnostic));
  }
  if (!reading.findings.valid()) reading.file.rules.clear();
  reading.file.path = path;
  return reading;
}

Reading read_rules_file(const std::string& path, const ReadOptions& options) {
  try {
    return read_rules(read_file(path, file_bytes_limit), path, options);
  } catch (const Error& failure) {
    Reading reading{{path}};
    reading.findings.error({}, "unreadable", failure.what(), "give the path of a rules file");
    return reading;
  }
}

}  // namespace colltool::rules
