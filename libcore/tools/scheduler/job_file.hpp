#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "registry/registry.hpp"
#include "scheduler/job.hpp"

namespace colltool::scheduler {

inline constexpr int most_slots = 4096;
inline constexpr size_t most_jobs = 1024;
inline constexpr size_t longest_job_file_bytes = size_t{1} << 20;

inline constexpr double shortest_estimate_seconds = 0.001, longest_estimate_seconds = 1e7;

struct JobFile {
  int slots = 0;
  std::string policy;  // or ""
  std::vector<JobSpec> jobs;
  std::vector<std::string> places;  // of each job's command, as "PATH:LINE:COLUMN"
};

// Reads the format of pset-jobs(5). `slots`, unless 0, overrides the file's, and `usual_slots` stands in for
// it. Throws Error, as "PATH:LINE:COLUMN: ...".
JobFile parse_job_file(std::string_view bytes, const std::string& path, const registry::Registry& registry,
                       int slots, int usual_slots = 0);

}  // namespace colltool::scheduler
