#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace colltool::cli {

// One declared option or positional argument.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}
  Option& required();
  Option& value_name(const std::string& name);
  Option& one_of(const std::vector<std::string>& words);
  Option& between(double lowest, double highest);
  Option& comma_separated();
  Option& excludes(const Option& other);

 private:
  CLI::Option* option_;
};

// A command line under construction. It keeps CLI11, which is slow to compile, out of the commands.
// Names are as in "-o,--output"; one with no dash is positional. Targets must outlive the parse.
class Command {
 public:
  using Action = std::function<int()>;
  Command(CLI::App* app, Action* chosen) : app_(app), chosen_(chosen) {}

  Command subcommand(const std::string& name, const std::string& summary);
  // Lines for the end of --help.
  void examples(const std::vector<std::string>& lines);
  void version(std::function<std::string()> text);

  Option flag(const std::string& names, bool& target, const std::string& help);
  // `--name` gives "", and `--name=VALUE` the value.
  Option flag_with_value(const std::string& names, std::optional<std::string>& target,
                         const std::string& help);
  Option option(const std::string& names, std::string& target, const std::string& help);
  Option option(const std::string& names, int& target, const std::string& help);
  Option option(const std::string& names, double& target, const std::string& help);
  Option option(const std::string& names, std::vector<std::string>& target, const std::string& help);
  // `--name KEY VALUE`, any number of times.
  Option option(const std::string& names, std::vector<std::pair<std::string, std::string>>& target,
                const std::string& help);
  // A program and its arguments: the first word that is no option, or what follows "--", and all the rest.
  void program(std::vector<std::string>& target);

  // What to do when this is the innermost command given. It returns the exit status or throws Error.
  void action(Action run);

 private:
  CLI::App* app_;
  Action* chosen_;
};

// Parses, acts, reports any error, and returns the exit status.
int run_main(const std::string& name, const std::string& summary, int argc, char** argv,
             const std::function<void(Command&)>& declare);

// The arguments that run_main was given, without the program's name.
const std::vector<std::string>& own_arguments();
// The same, in a form that run_main reads and a launcher leaves alone. Open MPI 5's takes --bind-to and
// others for its own wherever they stand.
std::vector<std::string> shielded_arguments();

}  // namespace colltool::cli
