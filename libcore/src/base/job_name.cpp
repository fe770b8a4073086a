#include "base/job_name.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace colltool {

std::string batch_job_id() {
  for (const char* variable :
       {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "PJM_JOBID", "OAR_JOB_ID", "JOB_ID"}) {
    if (const char* id = std::getenv(variable); id != nullptr && id[0] != 0) return id;
  }
  return "";
}

std::string expand_file_name(std::string_view pattern) {
  const std::string process = std::to_string(getpid());
  std::string job = batch_job_id(), name;
  std::ranges::replace(job, '/', '_');
  while (!pattern.empty()) {
    const std::string_view mark = pattern.substr(0, 2);
    const bool is_mark = mark == "%j" || mark == "%p" || mark == "%%";
    name += mark == "%j" && !job.empty() ? job : is_mark && mark != "%%" ? process : pattern.substr(0, 1);
    pattern.remove_prefix(is_mark ? 2 : 1);
  }
  return name;
}

}  // namespace colltool
