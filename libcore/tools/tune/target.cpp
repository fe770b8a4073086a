#include "tune/target.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace colltool::tune {
namespace {

struct Usage {
  std::array<double, 3> calls_by_form{};
  std::vector<Range> ranges;
};

[[noreturn]] void refuse_report(const std::string& path, const std::string& problem) {
  throw Error(fmt::format("{}: {}; --from needs the file that `colltool run --report=FILE` writes",
                          printable(path), problem));
}

nlohmann::json checked_report(std::string_view bytes, const std::string& path) {
  nlohmann::json report;
  try {
    report = nlohmann::json::parse(normalize_text(bytes, path), nullptr, true, true);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view text = error.what();
    refuse_report(path, "not JSON:" + printable(text.substr(text.find(']') + 1, 160)));
  }
  if (!report.is_object() || !report["calls"].is_array()) refuse_report(path, "it has no list \"calls\"");
  if (report["version"] != 1) refuse_report(path, "its \"version\" is not 1");
  return report;
}

void add_call(std::map<std::pair<int, Collective>, Usage>& usages, nlohmann::json& entry,
              const std::string& path, size_t number) {
  const auto refuse = [&](const std::string& problem) {
    refuse_report(path, fmt::format("entry {} of \"calls\" {}", number, problem));
  };
  const auto whole_number = [&](const char* key) {
    if (!entry[key].is_number_unsigned()) refuse(fmt::format("has no whole number \"{}\"", key));
    return entry[key].get<uint64_t>();
  };
  if (!entry.is_object() || !entry["collective"].is_string()) refuse("has no \"collective\"");
  const auto name = entry["collective"].get<std::string>();
  const std::optional<bench::Call> call = bench::find_call(name);
  if (!call) refuse(fmt::format("has the unknown collective '{}'", printable(name.substr(0, 60))));
  const uint64_t ranks = whole_number("ranks"), count = whole_number("count");
  const Range bytes = {whole_number("min_bytes"), whole_number("max_bytes")};
  if (bytes.empty()) refuse("has min_bytes above max_bytes");
  if (ranks > std::numeric_limits<int>::max()) refuse("has too many ranks");
  const bool is_sized = has_message_size(call->collective);
  if (ranks < 2 || count == 0 || (is_sized && bytes.max == 0)) return;  // No algorithm runs for these.
  Usage& usage = usages[{static_cast<int>(ranks), call->collective}];
  usage.calls_by_form[static_cast<int>(call->form)] += count;
  usage.ranges.push_back(is_sized ? bytes : Range{});
}

}  // namespace

void check_mpi_of_report(std::string_view bytes, const std::string& path, const std::string& measured) {
  nlohmann::json report = checked_report(bytes, path);
  const nlohmann::json& named = report["mpi"];
  if (named.is_null() || named == measured) return;
  if (!named.is_string()) refuse_report(path, "its \"mpi\" is no text");
  throw Error(
      fmt::format("{}: the program ran on '{}', but this would measure '{}'; start tune with the "
                  "launcher of the program's MPI, or name that with --launcher",
                  printable(path), printable(named.get<std::string>().substr(0, 200)), printable(measured)));
}

std::vector<Target> targets_in_report(std::string_view bytes, const std::string& path) {
  std::map<std::pair<int, Collective>, Usage> usages;
  size_t number = 0;
  nlohmann::json report = checked_report(bytes, path);
  for (nlohmann::json& entry : report["calls"]) add_call(usages, entry, path, ++number);

  std::vector<Target> targets;
  for (auto& [key, usage] : usages) {
    const auto& counts = usage.calls_by_form;
    const auto form = static_cast<Form>(std::max_element(counts.begin(), counts.end()) - counts.begin());
    std::sort(usage.ranges.begin(), usage.ranges.end());
    const size_t first = targets.size();
    for (const Range& range : usage.ranges) {
      if (targets.size() > first && (range.min == 0 || range.min - 1 <= targets.back().bytes.max)) {
        targets.back().bytes.max = std::max(targets.back().bytes.max, range.max);
      } else {
        targets.push_back({{key.second, form}, key.first, range});
      }
    }
  }
  return targets;
}

}  // namespace colltool::tune
