#include "base/collective.hpp"
#include "base/settings/areas.hpp"

namespace colltool {

std::vector<Setting> runtime_settings() {
  using enum Setting::Kind;
  std::vector<std::string> calls = {"all", "nonblocking"};
  for (const std::string& name : collective_names()) calls.insert(calls.end(), {name, "i" + name});
  return {
      {"disable", words, "", "Collectives to leave to the host MPI, or all, or nonblocking.", calls},
      {"host_buffers", flag, "0",
       "Promise that no buffer is in GPU memory, so that long messages are served too."},
      {"plugin_path", text, "", "Folders, separated by colons, to search for plugins first.", {}, false},
      {"report", flag, "0", "Print a table of all collective calls at exit."},
      {"report_file", text, "",
       "Write that report to this file as JSON; %j is the job's id, %p the process id."},
      {"learn", flag, "0", "Try other algorithms on the program's first calls, and keep the fastest."},
      {"learn_file", text, "", "The same, starting from the rules in this file and adding to them."},
      {"reproducible", flag, "0", "Make floating-point sums exact, and round them once."},
      {"check", flag, "0", "Compare the arguments of each collective across ranks."},
      {"verify", flag, "0", "Compare the result of each collective with the host MPI's."},
      {"timeout", integer, "0", "Seconds after which a stuck collective ends the job; 0 means never."},
      {"progress_bar", flag, "0", "Draw progress bars although standard error is no terminal.", {}, false},
      {"shm_limit", size, "64M", "Most shared memory for one rank, over all its communicators."},
      {"shm_backing", word, "auto", "Where shared memory comes from.", {"auto", "memfd", "posix", "none"}},
      {"single_copy", flag, "1", "Use cross-memory attach where the system permits it."},
      {"oversubscribed", word, "auto", "Whether waiting ranks should yield at once.", {"auto", "yes", "no"}},
      {"sleep_after",
       integer,
       "0",
       "Milliseconds after which a waiting rank may sleep; 0: only if it shares a core.",
       {},
       false},
      {"progress",
       word,
       "auto",
       "The driver of nonblocking collectives.",
       {"auto", "manual", "thread", "grequest"}},
      {"progress_binding",
       word,
       "auto",
       "Where the progress thread runs.",
       {"auto", "spare_core", "sibling", "same", "none"},
       false},
  };
}

}  // namespace colltool
