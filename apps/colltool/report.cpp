#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "observe/report/tables.hpp"
#include "reports/comparison.hpp"
#include "reports/reader.hpp"
#include "reports/report_page.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

struct ShowReport {
  std::string file, other, html;
  bool json = false;

  int run() const {
    std::vector<std::string> names = {file};
    if (!other.empty()) names.push_back(other);
    std::vector<observe::Report> read;
    for (const std::string& name : names) {
      std::error_code is_missing;
      if (std::filesystem::equivalent(name, html, is_missing))
        throw UsageError(
            fmt::format("--html would replace the report '{}'; name another file", printable(name)));
      read.push_back(reports::parse_report(read_file(name, reports::file_bytes_limit), name));
    }
    if (!html.empty()) write_file(html, reports::page_of(read, names));
    if (read.size() == 1) {
      fmt::print("{}", json ? json_of(read[0])
                            : reports::table_of_facts(read, names).text() + "\n" + text_of(read[0]));
    } else {
      fmt::print("{}", json ? reports::comparison_as_json(read) : reports::comparison_as_text(read, names));
    }
    return 0;
  }
};

const Subcommand report_command("report", "Show a stored report, or two side by side", [](Command& command) {
  auto tool = std::make_shared<ShowReport>();
  command.option("FILE", tool->file, "A file of `colltool run --report=FILE`; - is standard input")
      .required();
  command.option("OTHER", tool->other, "A second one, to compare with the first");
  command.option("--html", tool->html, "Also write a page with charts").value_name("OUT");
  command.flag("--json", tool->json, "Print JSON");
  command.examples({"colltool report run.json --html run.html", "colltool report before.json after.json"});
  command.action([tool] { return tool->run(); });
});

}  // namespace
}  // namespace colltool::cli
