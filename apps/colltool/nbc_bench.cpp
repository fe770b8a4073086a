#include <fmt/format.h>

#include <memory>

#include "base/files.hpp"
#include "bench/machine.hpp"
#include "bench/report.hpp"
#include "bench/suite.hpp"
#include "cli/launcher.hpp"
#include "cli/terminal.hpp"
#include "launcher_mpi.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

// The enumerators whose names, in their order, are `names`.
template <typename Enum>
std::vector<Enum> enumerators(const std::vector<std::string>& words, const std::vector<std::string>& names) {
  std::vector<Enum> list;
  for (const std::string& word : words) {
    const auto value = static_cast<Enum>(std::find(names.begin(), names.end(), word) - names.begin());
    if (std::find(list.begin(), list.end(), value) == list.end()) list.push_back(value);
  }
  return list;
}

struct NbcBench {
  const std::vector<std::string> work_names = {"sleep", "compute"};

  LaunchOptions launch;
  SettingOptions settings;
  bench::Suite suite;
  std::vector<std::string> collectives, sizes, types, drivers, work;
  std::string only, html;
  double work_us = 0, late_us = 0;
  bool thread_multiple = false, csv = false, json = false;

  void declare(Command& command);
  void complete_suite();
  int measure(bench::Stage& stage) const;
  int run();
};

void NbcBench::declare(Command& command) {
  const auto list = [&](const char* names, std::vector<std::string>& target, const char* help) {
    return command.option(names, target, help).comma_separated().value_name("LIST");
  };
  launch.declare(command);
  list("-c,--coll", collectives,
       "Such as bcast,ibcast,bcast_init, or all, blocking, nonblocking, persistent");
  list("-s,--sizes", sizes, "Bytes of a message or block, such as 8,4K,1M; 8..1M doubles from 8 to 1M");
  list("--types", types, "Element types (default: double)").one_of(bench::element_names());
  command.option("--root", suite.root, "The root of rooted collectives")
      .value_name("RANK")
      .between(0, 1 << 24);
  command.option("--component", suite.filter.component, "Force this component").value_name("NAME");
  list("--algorithm", suite.filter.algorithms, "Force each of these algorithms, or all");
  list("--parameter", suite.filter.parameters, "Their parameters, such as radix=4");
  settings.declare(command);
  command.option("--only", only, "Measure just this").one_of({"latency", "overlap"});
  list("--driver", drivers, "Drivers of nonblocking calls (default for overlap: all)")
      .one_of(bench::driver_names());
  list("--work", work, "What to overlap with (default: both)").one_of(work_names);
  command.option("--work-us", work_us, "Microseconds of work (default: twice the host MPI's call)")
      .value_name("US")
      .between(1, 1e7);
  command.option("--tests", suite.tests, "Test calls within the work").value_name("N").between(0, 1e5);
  command.option("--late-rank", suite.lateness.rank, "This rank enters each call late")
      .value_name("RANK")
      .between(0, 1 << 24);
  command.option("--late-us", late_us, "By this many microseconds (default: 1000)")
      .value_name("US")
      .between(1, 1e7);
  command.flag("--thread-multiple", thread_multiple, "Start MPI with MPI_THREAD_MULTIPLE");
  command.option("--time", suite.seconds, "Seconds to spread over all cases (default: 15)")
      .value_name("SECONDS")
      .between(0.01, 86400);
  const Option as_csv = command.flag("--csv", csv, "Print CSV");
  command.flag("--json", json, "Print JSON").excludes(as_csv);
  command.option("--html", html, "Also write a page with plots").value_name("FILE");
  command.examples({"colltool nbc-bench -n 2 --html bench.html",
                    "colltool nbc-bench -n 2 -c allreduce -s 4K,1M --algorithm all",
                    "colltool nbc-bench -n 2 -c ibcast --only overlap --work compute --tests 8"});
}

void NbcBench::complete_suite() {
  suite.calls = bench::parse_calls(collectives);
  suite.sizes = bench::parse_sizes(sizes);
  suite.elements = enumerators<bench::Element>(types, bench::element_names());
  suite.drivers = enumerators<colltool_driver>(drivers, bench::driver_names());
  suite.work_kinds = enumerators<bench::WorkKind>(work, work_names);
  suite.wants_latency = only != "overlap";
  suite.wants_overlap = only != "latency";
  suite.work_seconds = work_us * 1e-6;
  if (late_us > 0 && suite.lateness.rank < 0) throw UsageError("--late-us needs --late-rank");
  suite.lateness.seconds = (late_us > 0 ? late_us : 1000) * 1e-6;
  suite.prepare(registry::process_registry());
}

int NbcBench::measure(bench::Stage& stage) const {
  if (!html.empty()) {
    stage.from_first_rank([&] {
      check_writable(html);
      return "";
    });
  }
  ProgressBar bar(stage.rank() == 0);
  const bench::Results results =
      suite.run(stage, [&](double done, const std::string& label) { bar.show(done, label); });
  bar.erase();
  stage.from_first_rank([&] {
    fmt::print("{}", json ? as_json(results) : csv ? as_csv(results) : as_text(results));
    if (!html.empty()) write_file(html, as_html(results));
    const auto ran = [](const bench::Subject& row) { return !row.is_host && row.not_run.empty(); };
    if (std::none_of(results.latency.begin(), results.latency.end(), ran) &&
        std::none_of(results.overlap.begin(), results.overlap.end(), ran)) {
      throw Error("the chosen algorithm or driver ran in none of the cases; each row says why");
    }
    return "";
  });
  return 0;
}

int NbcBench::run() {
  settings.apply();
  complete_suite();
  relaunch_if_asked(launch, true);
  load_mpi_of_launcher();
  const bool needs_threads =
      std::any_of(suite.drivers.begin(), suite.drivers.end(), [](colltool_driver driver) {
        return driver == COLLTOOL_DRIVER_THREAD || driver == COLLTOOL_DRIVER_GREQUEST;
      });
  return bench::run_on_all_ranks(thread_multiple || (needs_threads && bench::launched_across_nodes()),
                                 [&](bench::Stage& stage) { return measure(stage); });
}

const Subcommand nbc_bench_command("nbc-bench", "Time collectives and their overlap, beside the host MPI",
                                   [](Command& command) {
                                     auto tool = std::make_shared<NbcBench>();
                                     tool->declare(command);
                                     command.action([tool] { return tool->run(); });
                                   });

}  // namespace
}  // namespace colltool::cli
