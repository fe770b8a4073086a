#pragma once

#include <string>
#include <string_view>

namespace colltool {

// As the batch system gives it, or "".
std::string batch_job_id();

// The file's name with the job's id for "%j", this process's id for "%p", and "%" for "%%". Outside a batch
// job, "%j" is as "%p".
std::string expand_file_name(std::string_view pattern);

}  // namespace colltool
