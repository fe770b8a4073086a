#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "page/shell.hpp"
#include "preview/launch_options.hpp"
#include "topo_report.hpp"

namespace colltool::cli {

std::string proposal_as_text(const preview::Proposal& proposal, const topology::Machine& machine) {
  const auto label = [](const std::optional<preview::JobDevice>& device) -> std::string {
    if (!device) return "-";
    return printable(device->name + (device->bus_id.empty() ? "" : " at " + device->bus_id));
  };
  Table table({"rank", "CPUs", "GPU", "network card"}, "r");
  for (size_t index = 0; index < proposal.ranks.size(); ++index) {
    const preview::Proposal::Rank& rank = proposal.ranks[index];
    table.add({std::to_string(index), topology::format_cpus(rank.cpus), label(rank.gpu), label(rank.nic)});
  }
  std::string text = styled(fmt::format("{} of {} on each node", counted(proposal.ranks.size(), "rank"),
                                        counted(proposal.threads, "thread")),
                            Style::bold, stdout);
  text += "\n\n" + table.text() + (proposal.notes.empty() ? "" : "\n");
  for (const std::string& note : proposal.notes) text += "note: " + printable(note) + "\n";
  for (const preview::LaunchOptions& options : launch_options(machine, proposal)) {
    text += fmt::format("\n{}:\n  {} {} PROGRAM\n", options.title, options.launcher,
                        printable(page::shell_line(options.words)));
  }
  return text;
}

std::string proposal_as_json(const preview::Proposal& proposal, const topology::Machine& machine) {
  using Json = nlohmann::ordered_json;
  const auto described = [](const std::optional<preview::JobDevice>& device) {
    if (!device) return Json();
    return Json{{"name", device->name}, {"bus_id", device->bus_id.empty() ? Json() : Json(device->bus_id)}};
  };
  Json ranks = Json::array(), options = Json::object();
  for (const preview::Proposal::Rank& rank : proposal.ranks) {
    ranks.push_back({{"rank", ranks.size()},
                     {"cpus", topology::format_cpus(rank.cpus)},
                     {"gpu", described(rank.gpu)},
                     {"nic", described(rank.nic)},
                     {"environment", rank.variables()}});
  }
  for (const preview::LaunchOptions& each : launch_options(machine, proposal)) options[each.key] = each.words;
  return json_text(Json{{"version", 1},
                        {"threads", proposal.threads},
                        {"ranks", ranks},
                        {"options", options},
                        {"notes", proposal.notes}}) +
         "\n";
}

}  // namespace colltool::cli
