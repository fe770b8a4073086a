// What `colltool doctor` says, a line for each topic.
#pragma once

#include <string>
#include <vector>

#include "ranks/examination.hpp"

namespace colltool::cli {

struct Finding {
  // An error means that nothing is served, and a warning that less is, or slower, than could be.
  enum class Status { ok, warning, error };

  std::string topic;
  Status status;
  std::string text;
  std::string remedy{};
};
using Findings = std::vector<Finding>;

bool has_error(const Findings& findings);

// From the program's file, which is only read. `library` is the MPI that it uses, or "".
Finding program_finding(const std::string& program, const std::string& library);
// Loads the library ("" for the default), unless the process has an MPI.
Finding mpi_finding(const std::string& library);
// `expected_ranks` is what the launcher was asked for, or 0.
Findings job_findings(const ranks::Examination& job, const std::string& launcher, int expected_ranks);

std::string findings_as_text(const Findings& findings);
// An indent of -1 gives one line.
std::string findings_as_json(const Findings& findings, int indent);
// Empty unless `json` is from the above.
Findings findings_from_json(std::string_view json);

}  // namespace colltool::cli
