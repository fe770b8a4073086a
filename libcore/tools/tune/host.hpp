// What `tune --host-rules` must know of a host MPI: its algorithms, how to force them, and its files.
#pragma once

#include "bench/host_control.hpp"
#include "rules/reader.hpp"
#include "tune/entrant.hpp"
#include "tune/outcome.hpp"

namespace colltool::tune {

// For one collective on teams like this one. bench::native_choice stands for the host's own.
struct HostChoices {
  Collective collective;
  selection::TeamFacts team;
  Spans spans;
};

struct HostFiles {
  std::vector<std::pair<std::string, std::string>> texts;  // by path
  std::vector<Variable> variables;
};

// Failures throw Error.
class Host {
 public:
  virtual ~Host() = default;

  // Whether a file can choose by a size on which all ranks agree.
  virtual bool sees_size(Collective collective) const = 0;
  // Those that a file can name without making any legal call wrong; none if there is no choice.
  virtual std::vector<Entrant> entrants(Collective collective, const selection::TeamFacts& team) const = 0;
  // What would keep a file from deciding these calls, with the remedy; or "".
  virtual std::string obstacle(Collective collective, const selection::TeamFacts& team) const = 0;
  // What a forced call saves by skipping the look-up, which a file's choice would not.
  virtual double head_start_seconds() const { return 0; }
  virtual bench::Forcing forcing(Collective collective, const Entrant& entrant,
                                 const Choice& choice) const = 0;
  // The files as they stand, or as the host has them built in, with these choices in them.
  virtual HostFiles files(const std::string& path, const std::vector<HostChoices>& choices) const = 0;
};

// These need a running MPI.
std::unique_ptr<Host> make_mpich_host(int major, int minor);
std::unique_ptr<Host> make_open_mpi_host(int major);

// For the hosts.
const bench::Control& required_control(const std::string& name);
// With a value for each parameter.
Choice with_defaults(const Entrant& entrant, const Choice& choice);
// None if nothing is there, or an empty file.
std::optional<std::string> existing_file(const std::string& path);
// Throws Error with the first error, followed by `advice`.
void require_valid(const rules::Reading& reading, std::string_view advice);
// Adds those of the environment that match, since the measurements hold only with them.
void add_inherited(std::vector<Variable>& variables, const char* pattern);

}  // namespace colltool::tune
