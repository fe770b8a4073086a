#include <fmt/format.h>

#include <memory>
#include <set>

#include "base/text.hpp"
#include "cli/launcher.hpp"
#include "cli/terminal.hpp"
#include "launcher_mpi.hpp"
#include "subcommand.hpp"
#include "tune/host_session.hpp"

namespace colltool::cli {
namespace {

std::vector<int> parse_rank_counts(const std::vector<std::string>& words) {
  std::set<int> counts;
  for (const std::string& word : words) {
    const auto count = parse_integer(word);
    if (!count || *count < 2 || *count > 1 << 24)
      throw UsageError(fmt::format("--ranks: '{}' is not a number of ranks from 2 up", printable(word)));
    counts.insert(static_cast<int>(*count));
  }
  return {counts.begin(), counts.end()};
}

struct Tune {
  LaunchOptions launch;
  SettingOptions settings;
  tune::Order order;
  std::vector<std::string> collectives, rank_counts;
  std::string bytes;
  bool for_host = false, json = false;

  void declare(Command& command);
  void complete_order();
  int run();
};

void Tune::declare(Command& command) {
  launch.declare(command);
  command.option("-o,--output", order.output, "The rules file to write, or to add to")
      .value_name("FILE")
      .required();
  command.flag("--host-rules", for_host,
               "Tune the host MPI's own algorithms, and write its own kind of file");
  command.option("--from", order.report, "Tune only the calls in this file of `colltool run --report=FILE`")
      .value_name("REPORT");
  command.option("-c,--coll", collectives, "Tune only these; iallreduce times allreduce's nonblocking form")
      .comma_separated()
      .value_name("LIST");
  command.option("--ranks", rank_counts, "Communicator sizes, such as 2,4,8 (default: all ranks)")
      .comma_separated()
      .value_name("LIST");
  command.option("--bytes", bytes, "Tune only these message sizes, such as 4K..1M").value_name("RANGE");
  command.option("--time", order.seconds, "The budget (default: 60)")
      .value_name("SECONDS")
      .between(0.01, 86400);
  settings.declare(command);
  command.flag("--json", json, "Print JSON");
  command.examples({"colltool tune -n 2 -o tuned.yaml",
                    "colltool tune -n 16 --ranks 4,16 -o tuned.yaml --time 300",
                    "colltool tune -n 2 --from report.json -o app.yaml",
                    "colltool tune -n 16 --host-rules -o mpich.json"});
}

void Tune::complete_order() {
  if (order.output.empty() || order.output == "-") throw UsageError("-o needs the name of a file");
  if (!process_settings().words("disable").empty())
    throw UsageError("the setting disable keeps algorithms from running; unset it, and choose with --coll");
  const Settings& given = process_settings();
  if (given.flag("check") || given.flag("verify") || given.number("timeout") != 0)
    throw UsageError("the settings check, verify and timeout would be timed with each call; unset them");
  order.calls = bench::parse_calls(collectives);
  if (for_host && !settings.rules_file.empty())
    throw UsageError("--host-rules starts from the host's own choices; leave out --rules");
  std::set<Collective> seen;
  std::erase_if(order.calls, [&](const bench::Call& call) { return !seen.insert(call.collective).second; });
  for (const bench::Call& call : order.calls) {
    if (for_host && call.form != Form::blocking)
      throw UsageError(fmt::format("--host-rules tunes only blocking calls, not {}", call.name()));
  }
  order.rank_counts = parse_rank_counts(rank_counts);
  if (bytes.empty()) return;
  const auto range = rules::parse_range(bytes, true);
  if (!range || range->empty() || range->max == 0)
    throw UsageError(fmt::format("--bytes: '{}' is not a range such as 4K..1M or ..64K", printable(bytes)));
  order.bytes = *range;
}

int Tune::run() {
  settings.apply();
  complete_order();
  relaunch_if_asked(launch, true);
  load_mpi_of_launcher();
  if (for_host) tune::prepare_host();
  return bench::run_on_all_ranks(false, [&](bench::Stage& world) {
    ProgressBar bar(world.rank() == 0);
    const tune::Outcome outcome = (for_host ? tune::run_for_host : tune::run)(
        order, world, [&](double done, const std::string& label) { bar.show(done, label); });
    bar.erase();
    if (world.rank() == 0) fmt::print("{}", json ? outcome.json() : outcome.text());
    return 0;
  });
}

const Subcommand tune_command("tune", "Find the fastest algorithms on this machine, and write them as rules",
                              [](Command& command) {
                                auto tool = std::make_shared<Tune>();
                                tool->declare(command);
                                command.action([tool] { return tool->run(); });
                              });

}  // namespace
}  // namespace colltool::cli
