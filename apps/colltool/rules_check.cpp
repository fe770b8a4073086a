#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "mpich/reader.hpp"
#include "rules/open_mpi.hpp"
#include "rules_report.hpp"
#include "selection/policy.hpp"
#include "selection/reach.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

struct RulesCheck : RulesOptions {
  std::vector<std::string> files;
  bool strict = false;

  // A YAML rule for several collectives or levels counts once. What closes the gaps of a JSON entry
  // has no choice in the file, and does not count.
  static size_t written_rules(const rules::RuleFile& file) {
    size_t count = 0;
    rules::Place last;
    for (const rules::Rule& rule : file.rules) {
      if (rule.choice_place.line != 0 && std::exchange(last, rule.place) != rule.place) ++count;
    }
    return count;
  }

  int run() const {
    const registry::Registry& registry = registry::load_plugins();
    rules::ReadOptions options = for_reading();
    options.compare_releases = true;
    auto reports = nlohmann::ordered_json::array();
    bool all_pass = true;
    for (const std::string& path : files) {
      mpich::File tree{.releases = {options.target}};
      rules::Reading reading = selection::read_checked(path, registry, mpich::reading_into(tree, options));
      if (options.target == rules::Target::colltool)
        selection::check_reach(reading.file, process_settings(), registry, reading.findings);
      const rules::Findings& findings = reading.findings;
      const size_t errors = findings.count(rules::Severity::error);
      const size_t warnings = findings.count(rules::Severity::warning);
      all_pass &= errors == 0 && (!strict || warnings == 0);
      const bool has_format = !reading.text.empty();
      const size_t rule_count = written_rules(reading.file) + (errors == 0 ? tree.leaves : 0);
      std::vector<std::string> names, titles;
      for (rules::Target reader : tree.releases) {
        names.emplace_back(name_of(reader));
        titles.emplace_back(title_of(reader));
      }
      if (as_json) {
        reports.push_back(
            {{"file", path},
             {"format", has_format ? nlohmann::ordered_json(name_of(reading.file.format)) : nullptr},
             {"valid", errors == 0},
             {"targets", names},
             {"rules", rule_count},
             {"errors", errors},
             {"warnings", warnings},
             {"diagnostics", diagnostics_as_json(findings)}});
        continue;
      }
      print_diagnostics(reading, findings);
      const std::string kind = has_format ? fmt::format(" {}", name_of(reading.file.format)) : "";
      fmt::print("{}: {}{} rules for {}: {}, {}\n", printable(path), errors == 0 ? "valid" : "invalid", kind,
                 join(titles, " and "), errors == 0 ? counted(rule_count, "rule") : counted(errors, "error"),
                 counted(warnings, "warning"));
      std::fflush(stdout);
    }
    if (as_json) print_rules_json({{"version", 1}, {"target", target}, {"files", reports}});
    return all_pass ? 0 : 1;
  }
};

const Subcommand rules_check_command(
    "rules-check", "Check rules files before a job depends on them", [](Command& command) {
      auto check = std::make_shared<RulesCheck>();
      command.option("FILE", check->files, "YAML rules, or Open MPI's or MPICH's; - is standard input")
          .required();
      check->declare(command, "Whose verdict to give");
      command.flag("--strict", check->strict, "Fail on warnings too");
      command.examples({"colltool rules-check site.yaml",
                        "colltool rules-check --target ompi-5.0 --strict han.rules",
                        "colltool rules-check --target mpich-5.0 mpich.json"});
      command.action([check] { return check->run(); });
    });

}  // namespace
}  // namespace colltool::cli
