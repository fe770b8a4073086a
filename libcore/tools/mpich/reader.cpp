#include "mpich/reader.hpp"

#include <fmt/format.h>

#include "rules/open_mpi.hpp"

namespace colltool::mpich {
namespace {

using rules::Diagnostic;
using rules::Severity;

struct Verdict {
  File file;
  rules::Findings findings;

  auto faults() const {
    return std::pair(findings.count(Severity::error), findings.count(Severity::warning));
  }
};

Verdict judge(const std::string& text, Target release) {
  Verdict verdict{{.releases = {release}}};
  try {
    verdict.file = read_keys(text, release, verdict.findings);
    check_paths(verdict.file, verdict.findings);
  } catch (rules::Unreadable& failure) {
    verdict.findings.add(std::move(failure.diagnostic));
  }
  return verdict;
}

Verdict judge_for_both(const std::string& text) {
  Verdict best = judge(text, Target::mpich_5_0), other = judge(text, Target::mpich_4_0);
  if (other.faults() == best.faults()) {
    best.file.releases.insert(best.file.releases.begin(), Target::mpich_4_0);
    return best;
  }
  if (other.faults() < best.faults()) std::swap(best, other);
  const std::vector<Diagnostic> shared = best.findings.sorted();
  const Severity worst = other.faults().first > best.faults().first ? Severity::error : Severity::warning;
  for (const Diagnostic& found : other.findings.sorted()) {
    const auto is_same = [&](const Diagnostic& own) {
      return own.place == found.place && own.code == found.code;
    };
    if (found.severity != worst || std::ranges::any_of(shared, is_same)) continue;
    const Target release = other.file.releases[0];
    best.findings.note(found.place, "portability",
                       fmt::format("{} would {} this file: {}", rules::title_of(release),
                                   worst == Severity::error ? "fail on" : "misread", found.message),
                       fmt::format("'--target {}' shows more", name_of(release)));
    break;
  }
  return best;
}

// MPICH takes the bytes as they are.
void check_encoding(const std::string& bytes, const std::string& text, rules::Findings& findings) {
  if (bytes.find('\0') != std::string::npos) {
    findings.error({}, "encoding", "the file is UTF-16, on which MPICH crashes", "save it as UTF-8");
  } else if (bytes.starts_with("\xef\xbb\xbf")) {
    findings.error({}, "encoding", "the file starts with a byte-order mark, on which MPICH crashes",
                   "save it as UTF-8 without the mark");
  } else if (bytes.find('\n') == std::string::npos && text.find('\n', text.find("//")) != std::string::npos) {
    findings.error({}, "encoding",
                   "lines end in a bare carriage return, so a comment runs to the end of the file",
                   "save it with Unix line ends");
  }
}

}  // namespace

File read_selection(const std::string& bytes, Target target, rules::Reading& reading) {
  Verdict verdict = is_mpich(target) ? judge(reading.text, target) : judge_for_both(reading.text);
  reading.findings = std::move(verdict.findings);
  check_encoding(bytes, reading.text, reading.findings);
  if (!is_mpich(target) && reading.findings.valid()) {
    reading.findings.note({}, "wrong-format",
                          "colltool does not obey this file; it steers MPICH, and so the component native",
                          fmt::format("give it to MPICH in {}", variable_of(verdict.file.layer)));
  }
  return std::move(verdict.file);
}

rules::ReadOptions reading_into(File& file, rules::ReadOptions options) {
  options.read_mpich = [&file, target = options.target](const std::string& bytes, rules::Reading& reading) {
    file = read_selection(bytes, target, reading);
  };
  return options;
}

}  // namespace colltool::mpich
