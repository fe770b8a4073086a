#include "mpi/report.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstdio>
#include <filesystem>
#include <mutex>

#include "base/files.hpp"
#include "base/notice.hpp"
#include "mpi/call.hpp"
#include "mpi/errors.hpp"
#include "mpi/report_format.hpp"
#include "node/segment.hpp"

namespace colltool::mpi {
namespace {

struct Ledger {
  std::mutex mutex;
  std::chrono::steady_clock::time_point start;
  Report report;
  bool is_spawned = false;
  ReportKey key;  // reused, for the memory of its strings
};

Ledger& ledger() {
  static Ledger& all = *new Ledger;  // Outlives exit handlers.
  return all;
}

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// For a call that was left to the host MPI before anyone looked at it.
uint64_t size_of_unexamined(const Arguments& arguments, const colltool_shape& shape) try {
  thread_local Call call;
  colltool_operands operands;
  call.describe(arguments, shape, operands);
  return message_size(operands.call, operands.call.size != 0 ? shape.ranks : 0);
} catch (const MpiError&) {
  return 0;
}

void explain(const Outcome& outcome, std::string& reason) {
  const team::Decision& decision = outcome.decision;
  reason.clear();
  if (outcome.native_reason != nullptr) {
    reason = outcome.native_reason;
  } else if (decision.fallback_reason != nullptr) {
    reason.append("the rules' first choice cannot serve: ").append(decision.fallback_reason);
  } else if (decision.algorithm == nullptr) {
    reason.append("chosen by ").append(decision.origin[0] != '\0' ? decision.origin : "default");
  }
}

// Each group of spawned processes has a world, and so a report, of its own.
std::string report_path() {
  std::filesystem::path path = process_settings().text("report_file");
  std::error_code ignored;
  if (path.empty() || !ledger().is_spawned || std::filesystem::is_other(path, ignored)) return path;
  const std::string extension = path.extension();
  return path.replace_extension(fmt::format("spawned-{:012x}{}", node::random_word() >> 16, extension));
}

}  // namespace

void ReportedCall::record() noexcept try {
  const double seconds = seconds_since(*start_);
  colltool_shape shape{};
  int is_inter = 0;
  if (arguments_.comm == MPI_COMM_NULL || host.Comm_size(arguments_.comm, &shape.ranks) != MPI_SUCCESS)
    return;
  host.Comm_rank(arguments_.comm, &shape.rank);
  if (!outcome.bytes) host.Comm_test_inter(arguments_.comm, &is_inter);
  const uint64_t bytes = outcome.bytes   ? *outcome.bytes
                         : is_inter != 0 ? 0
                                         : size_of_unexamined(arguments_, shape);

  const std::scoped_lock lock(ledger().mutex);
  const registry::Algorithm* algorithm = outcome.decision.algorithm;
  ReportKey& key = ledger().key;
  key.collective = call_name(arguments_.collective, form_);
  key.ranks = shape.ranks;
  key.size_class = static_cast<int>(std::bit_width(bytes));
  key.component = algorithm != nullptr ? algorithm->component->name : "native";
  key.algorithm = algorithm != nullptr ? algorithm->name : "";
  explain(outcome, key.reason);
  Tally& tally = ledger().report.rows[key];
  tally.calls += shape.rank == 0 ? 1 : 0;
  tally.bytes += shape.rank == 0 ? bytes : 0;
  tally.min_bytes = std::min(tally.min_bytes, bytes);
  tally.max_bytes = std::max(tally.max_bytes, bytes);
  tally.min_seconds = tally.max_seconds = tally.seconds += seconds;
} catch (...) {
  code_of_exception();
}

void begin_report() {
  MPI_Comm parents = MPI_COMM_NULL;
  host.Comm_get_parent(&parents);
  ledger().is_spawned = parents != MPI_COMM_NULL;
  ledger().start = std::chrono::steady_clock::now();
}

void publish_report(const Transport& transport) {
  const MPI_Comm comm = transport.comm();
  Report& report = ledger().report;
  report.process_seconds = seconds_since(ledger().start);
  int rank = 0;
  int ranks = 0;
  host.Comm_rank(comm, &rank);
  host.Comm_size(comm, &ranks);
  const int tag = transport.report_tag();
  for (int64_t distance = 1; distance < ranks; distance *= 2) {  // up a binomial tree
    if ((rank & distance) != 0) {
      const std::string text = report.serialize();
      return check(host.Send(text.data(), static_cast<int>(text.size()), MPI_CHAR,
                             static_cast<int>(rank - distance), tag, comm),
                   "MPI_Send");
    }
    if (rank + distance >= ranks) continue;
    MPI_Status status;
    int length = 0;
    check(host.Probe(static_cast<int>(rank + distance), tag, comm, &status), "MPI_Probe");
    host.Get_count(&status, MPI_CHAR, &length);
    std::string text(length, '\0');
    check(host.Recv(text.data(), length, MPI_CHAR, status.MPI_SOURCE, tag, comm, MPI_STATUS_IGNORE),
          "MPI_Recv");
    report.merge(Report::deserialize(text));
  }

  bool prints = process_settings().flag("report");
  try {
    if (const std::string file = report_path(); !file.empty()) write_file(file, report.json());
  } catch (const Error& error) {
    notice(std::string("error: ") + error.what() + "; here is the report instead");
    prints = true;
  }
  if (prints) std::fputs(report.table().c_str(), stderr);
}

}  // namespace colltool::mpi
