#include "scheduler/job_file.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <functional>
#include <set>
#include <sstream>

#include "base/control/channel.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "scheduler/scheduler.hpp"

namespace colltool::scheduler {
namespace {

constexpr size_t longest_list = 1024;

// Faults travel as yaml-cpp's own exception, which carries the place.
[[noreturn]] void refuse(const YAML::Node& node, const std::string& why) {
  throw YAML::Exception(node.Mark(), why);
}

// The entries of a mapping, whose keys must be distinct and, unless `known` is empty, among those.
class Fields {
 public:
  Fields(const YAML::Node& node, const std::string& what, const std::vector<std::string>& known)
      : node_(node) {
    if (!node.IsMap()) refuse(node, what + " must be a mapping of 'key: value' lines");
    if (node.size() > longest_list) refuse(node, fmt::format("{} has more than {} keys", what, longest_list));
    for (const auto& entry : node) {
      const std::string& key = entry.first.Scalar();
      if (!known.empty() && std::find(known.begin(), known.end(), key) == known.end()) {
        const std::string hint = did_you_mean(key, known);
        refuse(entry.first, fmt::format("{} has no key '{}'{}", what, printable(key),
                                        hint.empty() ? "; there are " + join(known, ", ") : hint));
      }
      if (entry.second.IsNull()) refuse(entry.first, fmt::format("'{}' has no value", printable(key)));
      if (!values_.emplace(key, entry.second).second)
        refuse(entry.first, fmt::format("'{}' is given twice", printable(key)));
    }
  }

  const std::map<std::string, YAML::Node>& all() const { return values_; }
  bool has(const std::string& key) const { return values_.contains(key); }
  const YAML::Node& at(const std::string& key) const {
    if (!has(key)) refuse(node_, fmt::format("the key '{}' is missing", key));
    return values_.at(key);
  }

  std::string text(const std::string& key) const {
    if (!at(key).IsScalar())
      refuse(at(key), fmt::format("'{}' must be one text; put it in quotes", printable(key)));
    return at(key).Scalar();
  }

  double number(const std::string& key, double usual, double lowest, double highest, bool is_whole,
                std::string_view unit = "") const {
    if (!has(key)) return usual;
    const std::optional<double> value = parse_real(trim(at(key).Scalar()));
    if (!value || *value < lowest || *value > highest || (is_whole && *value != static_cast<int>(*value))) {
      refuse(at(key), fmt::format("'{}' must be a {}number{} from {} to {}", key, is_whole ? "whole " : "",
                                  unit, lowest, highest));
    }
    return *value;
  }

  int integer(const std::string& key, int usual, int lowest, int highest) const {
    return static_cast<int>(number(key, usual, lowest, highest, true));
  }

  // The text, once `check` has accepted it.
  std::string checked(const std::string& key, const std::function<void(const std::string&)>& check) const {
    if (!has(key)) return "";
    try {
      check(text(key));
    } catch (const Error& error) {
      refuse(at(key), fmt::format("'{}': {}", printable(key), error.what()));
    }
    return text(key);
  }

 private:
  YAML::Node node_;
  std::map<std::string, YAML::Node> values_;
};

std::vector<std::string> read_command(const YAML::Node& node) {
  if (node.IsScalar() && node.Scalar().find_first_of(" \t\n") == std::string::npos) return {node.Scalar()};
  if (!node.IsSequence() || node.size() == 0 || node.size() > longest_list) {
    refuse(node, fmt::format("'command' must be a list of 1 to {} words, such as [./solver, --steps, 100]",
                             longest_list));
  }
  std::vector<std::string> words;
  size_t bytes = 0;
  for (const YAML::Node& word : node) {
    if (!word.IsScalar()) refuse(word, "a word of 'command' must be a text; put it in quotes");
    bytes += words.emplace_back(word.Scalar()).size();
    if (bytes > 65536) refuse(node, "'command' is longer than 65536 bytes");
  }
  return words;
}

JobSpec read_job(const YAML::Node& node, const registry::Registry& registry, int slots, size_t number) {
  const Fields fields(node, "a job",
                      {"name", "command", "ranks", "min", "max", "spares", "arrival", "estimate", "priority",
                       "model", "generator", "attributes"});
  JobSpec job;
  job.name = fields.has("name") ? fields.text("name") : fmt::format("job{}", number);
  if (job.name.empty() || job.name.size() > 64 || printable(job.name) != job.name)
    refuse(fields.at("name"), "'name' must have 1 to 64 bytes of printable text");
  job.command = read_command(fields.at("command"));
  job.ranks = fields.integer("ranks", 1, 1, most_processes);
  if (job.ranks > slots)
    refuse(fields.at("ranks"),
           fmt::format("'ranks' is more than the {} slots, so the job could never start", slots));
  job.min_ranks = fields.integer("min", 1, 1, job.ranks);
  job.max_ranks = std::min(slots, fields.integer("max", job.ranks, job.ranks, most_processes));
  job.spares = fields.integer("spares", job.max_ranks - job.ranks, 0, most_processes - job.ranks);
  job.arrival_seconds = fields.number("arrival", 0, 0, 1e7, false, " of seconds");
  job.estimate_seconds =
      fields.number("estimate", 0, shortest_estimate_seconds, longest_estimate_seconds, false, " of seconds");
  job.priority = fields.number("priority", 1, 0.001, 1000, false);
  job.model = fields.checked(
      "model", [&](const std::string& text) { Request(registry, {.model = text}, {}, std::nullopt); });
  const auto check_generator = [&](const std::string& text) {
    Request(registry, {.model = job.model, .generator = text}, {}, std::nullopt);
  };
  job.generator = fields.checked("generator", check_generator);
  if (fields.has("attributes")) {
    const Fields attributes(fields.at("attributes"), "'attributes'", {});
    if (attributes.all().size() > 16) refuse(fields.at("attributes"), "a job may have at most 16 attributes");
    for (const auto& [name, value] : attributes.all()) {
      job.attributes[name] = attributes.checked(
          name, [&](const std::string& text) { Generator(registry, parse_expression(text)); });
    }
  }
  return job;
}

// Slips that yaml-cpp misreads, or reports without their cause.
void refuse_slips(const std::string& text) {
  YAML::Mark place;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); ++place.line) {
    const size_t start = line.find_first_not_of(" \t");
    if (start == std::string::npos || line[start] == '#') continue;
    const auto refuse_at = [&](size_t column, const char* why) {
      place.column = static_cast<int>(column);
      throw YAML::Exception(place, why);
    };
    if (line.starts_with("```")) refuse_at(0, "this line is Markdown's; remove it");
    if (line.find('\t') < start) refuse_at(line.find('\t'), "indent with spaces, since YAML forbids tabs");
    const size_t odd_space = line.find("\u00a0");
    if (odd_space != std::string::npos && odd_space <= std::min(line.find(':'), line.size()) + 1)
      refuse_at(odd_space, "this is a no-break space; type a plain one");
  }
}

std::string place_in(const std::string& path, const YAML::Mark& mark) {
  return fmt::format("{}:{}:{}", printable(path), std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1);
}

JobFile read_document(const YAML::Node& root, const std::string& path, const registry::Registry& registry,
                      int slots, int usual_slots) {
  // First, since a later version may have other keys.
  if (root.IsMap() && root["version"] && parse_real(root["version"].Scalar()) != 1)
    refuse(root["version"], "this colltool reads only version 1 of job files");
  const Fields fields(root, "a job file", {"version", "slots", "policy", "jobs"});
  JobFile file;
  file.slots = slots != 0 ? slots : fields.integer("slots", usual_slots, 1, most_slots);
  if (file.slots == 0) refuse(root, "the key 'slots' is missing; add it, or give --slots");
  file.policy = fields.checked("policy", [&](const std::string& name) { find_policy(registry, name); });
  const YAML::Node& list = fields.at("jobs");
  if (!list.IsSequence() || list.size() == 0 || list.size() > most_jobs)
    refuse(list, fmt::format("'jobs' must be a list of 1 to {} jobs, each starting with '- '", most_jobs));
  std::set<std::string> names;
  for (const YAML::Node& node : list) {
    const JobSpec& job = file.jobs.emplace_back(read_job(node, registry, file.slots, file.jobs.size() + 1));
    file.places.push_back(place_in(path, node["command"].Mark()));
    if (!names.insert(job.name).second)
      refuse(node, fmt::format("another job is already named '{}'", job.name));
  }
  return file;
}

}  // namespace

JobFile parse_job_file(std::string_view bytes, const std::string& path, const registry::Registry& registry,
                       int slots, int usual_slots) {
  const std::string text = normalize_text(bytes, path);
  try {
    refuse_slips(text);
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    const auto is_filled = [](const YAML::Node& document) { return !document.IsNull(); };
    const auto first = std::find_if(documents.begin(), documents.end(), is_filled);
    if (first == documents.end()) throw YAML::Exception({}, "the file is empty; see pset-jobs(5)");
    if (const auto second = std::find_if(first + 1, documents.end(), is_filled); second != documents.end())
      refuse(*second, "a second document starts here; remove the '---' before it");
    return read_document(*first, path, registry, slots, usual_slots);
  } catch (const YAML::Exception& error) {
    throw Error(fmt::format("{}: {}", place_in(path, error.mark),
                            error.msg == "bad file" ? "the nesting is too deep" : printable(error.msg)));
  }
}

}  // namespace colltool::scheduler
