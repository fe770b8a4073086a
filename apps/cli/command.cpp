#include "cli/command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::cli {
namespace {

constexpr const char* shield = "+";

std::vector<std::string> saved_arguments;
std::vector<std::string>* program_words = nullptr;

// The words of a mistyped subcommand reach CLI11 as extras, for which it has no suggestion.
std::string unknown_command_hint(CLI::App& app) {
  if (saved_arguments.empty() || saved_arguments[0].starts_with('-') || !app.get_subcommands().empty())
    return "";
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (names.empty()) return "";
  return fmt::format("unknown command '{}'{}", printable(saved_arguments[0]),
                     did_you_mean(saved_arguments[0], names));
}

int report_usage_error(const CLI::App& app, const std::string& message) {
  std::string path = app.get_name();
  for (const CLI::App* level = &app; !level->get_subcommands().empty();) {
    level = level->get_subcommands().front();
    path += " " + level->get_name();
  }
  fmt::print(stderr, "{}: {}\nTry '{} --help'.\n", app.get_name(), message, path);
  return 2;
}

}  // namespace

Option& Option::required() {
  option_->required();
  return *this;
}
Option& Option::value_name(const std::string& name) {
  option_->type_name(name);
  return *this;
}
Option& Option::one_of(const std::vector<std::string>& words) {
  option_->check(CLI::IsMember(words));
  return *this;
}
Option& Option::comma_separated() {
  option_->delimiter(',');
  return *this;
}
Option& Option::excludes(const Option& other) {
  option_->excludes(other.option_);
  return *this;
}

Option& Option::between(double lowest, double highest) {
  option_->check([=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    if (value >= lowest && value <= highest) return std::string();
    return fmt::format("'{}' is not a number from {} to {}", printable(text), lowest, highest);
  });
  return *this;
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(0, 1);
  return {app_->add_subcommand(name, summary)->footer(""), chosen_};
}

void Command::examples(const std::vector<std::string>& lines) {
  app_->footer((lines.size() == 1 ? "Example:\n  " : "Examples:\n  ") + join(lines, "\n  "));
}

void Command::version(std::function<std::string()> text) {
  app_->set_version_flag("--version", std::move(text));
}

Option Command::flag(const std::string& names, bool& target, const std::string& help) {
  return Option(app_->add_flag(names, target, help));
}

Option Command::flag_with_value(const std::string& names, std::optional<std::string>& target,
                                const std::string& help) {
  const auto store = [&target](const std::string& value) { target = value == "true" ? "" : value; };
  return Option(app_->add_flag(names)->description(help)->each(store));
}

Option Command::option(const std::string& names, std::string& target, const std::string& help) {
  return Option(app_->add_option(names, target, help));
}

Option Command::option(const std::string& names, int& target, const std::string& help) {
  return Option(app_->add_option(names, target, help));
}

Option Command::option(const std::string& names, double& target, const std::string& help) {
  return Option(app_->add_option(names, target, help));
}

Option Command::option(const std::string& names, std::vector<std::string>& target, const std::string& help) {
  return Option(app_->add_option(names, target, help)->allow_extra_args(!names.starts_with('-')));
}

Option Command::option(const std::string& names, std::vector<std::pair<std::string, std::string>>& target,
                       const std::string& help) {
  return Option(app_->add_option(names, target, help)->allow_extra_args(false));
}

void Command::program(std::vector<std::string>& target) {
  app_->positionals_at_end();
  app_->add_option("PROGRAM", target, "The program and its arguments, best after --")->type_name("");
  app_->preparse_callback([&target](size_t) { program_words = &target; });
}

void Command::action(Action run) {
  app_->final_callback([chosen = chosen_, run = std::move(run)] {
    if (!*chosen) *chosen = run;  // Inner commands come first.
  });
}

int run_main(const std::string& name, const std::string& summary, int argc, char** argv,
             const std::function<void(Command&)>& declare) {
  if (argc > 1 && argv[1] == std::string_view(shield)) {
    argv[1] = argv[0];
    --argc, ++argv;
    for (char*& word : std::span(argv + 1, argc - 1)) word += *word == *shield ? 1 : 0;
  }
  saved_arguments.assign(argv + 1, argv + argc);
  CLI::App app(summary, name);
  Command::Action chosen;
  Command root(&app, &chosen);
  declare(root);
  try {
    // CLI11 would read "[a,b]" as a list, so the words after "--" go to the program untouched.
    const auto dashes = std::find(saved_arguments.begin(), saved_arguments.end(), "--");
    app.parse(static_cast<int>(dashes - saved_arguments.begin()) + 1, argv);
    if (dashes != saved_arguments.end() && program_words == nullptr) {
      app.parse(argc, argv);
    } else if (dashes != saved_arguments.end()) {
      program_words->insert(program_words->end(), program_words->empty() ? dashes + 1 : dashes,
                            saved_arguments.end());
    }
    if (!chosen) return report_usage_error(app, "give a command");
    const int status = chosen();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error("cannot write to standard output");
    return status;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string hint = unknown_command_hint(app);
    return report_usage_error(app, hint.empty() ? error.what() : hint);
  } catch (const UsageError& error) {
    return report_usage_error(app, error.what());
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: error: {}\n", name, error.what());
    return 1;
  }
}

const std::vector<std::string>& own_arguments() { return saved_arguments; }

std::vector<std::string> shielded_arguments() {
  std::vector<std::string> words = {shield};
  for (const std::string& word : saved_arguments) words.push_back(shield + word);
  return words;
}

}  // namespace colltool::cli
