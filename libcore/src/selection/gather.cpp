// Reads the rules that the settings ask for.
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/installation.hpp"
#include "base/mpi_library.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "rules/open_mpi.hpp"
#include "selection/describe.hpp"
#include "selection/names.hpp"
#include "selection/policy.hpp"

namespace colltool::selection {
namespace {

// COMPONENT[@ALGORITHM], each by name or id, as in a HAN file.
rules::Choice parse_choice(std::string_view text, Collective collective) {
  const auto resolve = [](std::string_view word, const auto& names) {
    std::string name = to_lower(trim(word));
    if (const auto id = parse_integer(name); id && static_cast<uint64_t>(*id) < names.size())
      name = names[*id];
    return name == "default" ? "" : name;
  };
  const size_t at = text.find('@');
  rules::Choice choice{resolve(text.substr(0, at), rules::han_components)};
  if (at != std::string_view::npos) {
    choice.algorithm = resolve(text.substr(at + 1),
                               open_mpi_algorithms(rules::Target::colltool, choice.component, collective));
  }
  return choice;
}

class LayerLoader {
 public:
  LayerLoader(const registry::Registry& registry, const std::function<void(std::string_view)>& complain)
      : registry_(registry), complain_(complain) {}

  LoadedLayers load(const Settings& settings) {
    add_user_file(settings);
    for (const auto& [name, value] : settings.given()) add_setting(name, value);
    add_learned_file(settings.text("learn_file"));
    add_site_file(settings.text("site_rules"));
    add_defaults();
    return std::move(loaded_);
  }

 private:
  void add_user_file(const Settings& settings) {
    const std::string& path = settings.text("dynamic_rules_filename");
    const bool wanted = settings.flag("use_dynamic_file_rules");
    if (wanted && !path.empty()) {
      loaded_.user_file_failed = !add_file(path, Policy::Source::user_file);
    } else if (wanted) {
      loaded_.user_file_failed = true;
      complain_("warning: use_dynamic_file_rules is on, but no file is named; set dynamic_rules_filename");
    } else if (!path.empty() && !settings.is_set("use_dynamic_file_rules")) {
      complain_(fmt::format("warning: the rules in '{}' are not in force; set use_dynamic_file_rules to 1",
                            printable(path)));
    }
  }

  // It need not exist yet, and is empty while a job is about to write it for the first time.
  void add_learned_file(const std::string& path) {
    std::error_code is_missing;
    if (std::filesystem::file_size(path, is_missing) == 0 || is_missing ||
        !add_file(path, Policy::Source::learned))
      return;
    const std::string why = why_foreign(loaded_.layers.back().file.origin, has_mpi() ? mpi_version() : "");
    if (why.empty()) return;
    loaded_.layers.pop_back();
    complain_(fmt::format("warning: '{}' is neither used nor added to, since {}; give --learn another file",
                          printable(path), why));
  }

  void add_site_file(const std::string& setting) {
    const std::string usual =
        (install_prefix() == "/usr" ? "" : install_prefix()) + "/etc/colltool/rules.yaml";
    if (setting == "none" || (setting.empty() && access(usual.c_str(), F_OK) != 0)) return;
    add_file(setting.empty() ? usual : setting, Policy::Source::site_file);
  }

  void add_defaults() {
    const std::string path = data_folder() + "/rules/default.yaml";
    rules::Reading reading = rules::read_rules_file(path, {rules::Format::yaml});
    if (!reading.findings.valid()) {
      complain_(
          fmt::format("error: the default rules, sought only at {}, are unusable: {}; calls that no other "
                      "rule serves go to the host MPI; reinstall colltool",
                      printable(path), reading.findings.sorted().front().message));
    }
    for (const char* component : bundled_components) {
      if (registry_.find_component(component) == nullptr) {
        complain_("warning: " + missing_plugin(component, registry_) + "; reinstall colltool");
      }
    }
    loaded_.layers.push_back({Policy::Source::defaults, std::move(reading.file)});
  }

  bool add_file(const std::string& path, Policy::Source source) {
    rules::Reading reading = read_checked(path, registry_);
    const bool valid = reading.findings.valid();
    const rules::Severity severity = valid ? rules::Severity::warning : rules::Severity::error;
    size_t unshown = reading.findings.count(severity);
    size_t room = valid ? 5 : 1;
    for (const rules::Diagnostic& found : reading.findings.sorted()) {
      if (found.severity != severity || room == 0) continue;
      --room;
      --unshown;
      complain_(fmt::format("{}: {}: {} [{}]; {}{}", rules::location(path, found.place), name_of(severity),
                            found.message, found.code, found.remedy,
                            valid ? "" : " (the file is ignored; parameters and defaults apply)"));
    }
    if (valid && unshown > 0) {
      complain_(fmt::format("{}: 'colltool rules-check' shows {} more warnings", printable(path), unshown));
    }
    if (!valid) return false;
    const std::string& processor = reading.file.origin.processor;
    if (source != Policy::Source::learned && !processor.empty() && processor != rules::processor_model()) {
      complain_(
          fmt::format("note: '{}' was made for '{}', and this is '{}'; it stays in force, but "
                      "'colltool tune' may find better rules",
                      printable(path), printable(processor), rules::processor_model()));
    }
    loaded_.layers.push_back({source, std::move(reading.file)});
    return true;
  }

  // <collective>_dynamic_<level>_module = COMPONENT[@ALGORITHM]
  void add_setting(std::string_view name, std::string_view value) {
    constexpr std::string_view middle = "_dynamic_";
    constexpr std::string_view end = "_module";
    const size_t split_at = name.find(middle);
    if (split_at == std::string_view::npos || !name.ends_with(end) || trim(value).empty()) return;
    const auto collective = find_collective(name.substr(0, split_at));
    const size_t level_at = split_at + middle.size();
    const auto level = rules::find_name<rules::Level>(
        rules::level_names, name.substr(level_at, name.size() - end.size() - level_at));
    if (!collective || !level) return;

    const rules::Rule rule{.when = {*collective, *level}, .choice = parse_choice(value, *collective)};
    rules::RuleFile file{std::string(name), rules::Format::han, {}, {rule}};
    rules::Findings findings;
    check_names(file, registry_, findings);
    for (const rules::Diagnostic& found : findings.sorted()) {
      if (found.severity == rules::Severity::note) continue;
      complain_(fmt::format("warning: the setting {}{}: {}; {}", name, findings.valid() ? "" : " is ignored",
                            found.message, found.remedy));
    }
    if (findings.valid()) loaded_.layers.push_back({Policy::Source::setting, std::move(file)});
  }

  const registry::Registry& registry_;
  const std::function<void(std::string_view)>& complain_;
  LoadedLayers loaded_;
};

}  // namespace

std::string why_foreign(const rules::Origin& origin, const std::string& mpi) {
  if (!origin.processor.empty() && origin.processor != printable(rules::processor_model()))
    return "its rules are for another processor, " + printable(origin.processor);
  if (!origin.mpi.empty() && !mpi.empty() && origin.mpi != mpi_title(mpi))
    return "its rules are for another MPI, " + printable(origin.mpi);
  return "";
}

std::string mpi_title(const std::string& version) { return printable(join(split(version, ':'), " ")); }

rules::Reading read_checked(const std::string& path, const registry::Registry& registry,
                            const rules::ReadOptions& options) {
  rules::Reading reading = rules::read_rules_file(path, options);
  if (options.target == rules::Target::colltool) check_names(reading.file, registry, reading.findings);
  if (!reading.findings.valid()) reading.file.rules.clear();
  return reading;
}

LoadedLayers load_layers(const Settings& settings, const registry::Registry& registry,
                         const std::function<void(std::string_view)>& complain) {
  return LayerLoader(registry, complain).load(settings);
}

std::string publish_layers(const std::vector<Policy::Layer>& layers, const Settings& settings,
                           const registry::Registry& registry) {
  if (settings.flag("dump_dynamic_rules")) std::fputs(describe_layers(layers, registry).c_str(), stderr);
  return encode_policy(layers);
}

std::string gather_policy(const Settings& settings, const registry::Registry& registry) {
  return publish_layers(load_layers(settings, registry, notice).layers, settings, registry);
}

}  // namespace colltool::selection
