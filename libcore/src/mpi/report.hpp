// The tally of collective calls behind `colltool run --report`.
#pragma once

#include <chrono>
#include <optional>

#include "mpi/native.hpp"
#include "mpi/runtime.hpp"
#include "mpi/transport.hpp"
#include "team/team.hpp"

namespace colltool::mpi {

struct Outcome {
  team::Decision decision;
  const char* native_reason = nullptr;  // if the rules were not even asked
  std::optional<uint64_t> bytes;
};

// Adds the call during which it lives to the report, if there is one.
class ReportedCall {
 public:
  ReportedCall(const Arguments& arguments, Form form) : arguments_(arguments), form_(form) {
    if (runtime.is_reporting) start_ = std::chrono::steady_clock::now();
  }
  ReportedCall(const ReportedCall&) = delete;
  ReportedCall& operator=(const ReportedCall&) = delete;
  ~ReportedCall() {
    if (start_) record();
  }

  Outcome outcome;

 private:
  void record() noexcept;

  const Arguments& arguments_;
  Form form_;
  std::optional<std::chrono::steady_clock::time_point> start_;
};

void begin_report();
// Collective: rank 0 prints the table or writes the file.
void publish_report(const Transport& transport);

}  // namespace colltool::mpi
