// What one rank saw of one program: a digest of all results, and on request each step and result as a line.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace generated {

class Journal {
 public:
  // One step's place in the journal. Its results may come later, and from another thread.
  struct Entry {
    void record(uint64_t result) const;

    Journal* journal;
    std::string step;
  };

  Journal(const std::string& program, int rank, bool prints_steps);

  Entry begin(const std::string& step, const std::string& description);
  void print_digest() const;

 private:
  void print(const std::string& text) const;

  std::string prefix_;
  bool prints_steps_;
  std::atomic<uint64_t> digest_ = 0;  // A sum, since requests end in any order.
};

uint64_t hash_of(const void* data, size_t bytes);

}  // namespace generated
