#include "journal.hpp"

#include <cstdio>
#include <functional>
#include <string_view>

#include "random.hpp"

namespace generated {

uint64_t hash_of(const void* data, size_t bytes) {
  return std::hash<std::string_view>{}({static_cast<const char*>(data), bytes});
}

Journal::Journal(const std::string& program, int rank, bool prints_steps)
    : prefix_("program " + program + " rank " + std::to_string(rank) + " "), prints_steps_(prints_steps) {}

Journal::Entry Journal::begin(const std::string& step, const std::string& description) {
  if (prints_steps_) print("step " + step + " " + description);
  return {this, step};
}

void Journal::Entry::record(uint64_t result) const {
  journal->digest_ += mix(hash_of(step.data(), step.size()), result);
  if (journal->prints_steps_) journal->print("result " + step + " " + std::to_string(result));
}

void Journal::print_digest() const { print("digest " + std::to_string(digest_)); }

// In one piece, since MPICH leaves standard output unbuffered and the launcher merges the ranks' output.
void Journal::print(const std::string& text) const {
  std::fputs((prefix_ + text + "\n").c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace generated
