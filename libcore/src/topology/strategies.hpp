// Asks split strategies where a rank belongs.
#pragma once

#include <colltool/plugin/split.h>

#include <optional>
#include <string>
#include <vector>

#include "topology/machine.hpp"
#include "topology/network.hpp"

namespace colltool::topology {

// What a strategy may look at; only the parts that its hint uses need be set.
struct Site {
  const Machine* machine = nullptr;
  const Cpus* binding = nullptr;
  const NetworkPlace* network = nullptr;
  uint64_t node = 0;
};

struct Refusal {
  std::string reason;
  std::string remedy;
  auto operator<=>(const Refusal&) const = default;
};

// A strategy's answer for one rank.
struct Placement {
  struct Candidate {
    uint64_t key = 0;
    std::string name;
  };
  std::vector<Candidate> candidates;
  uint64_t min_ranks = 0;
  Refusal refusal;  // if there is no candidate
};

struct Hint {
  std::string text;
  const colltool_split_strategy* strategy = nullptr;
  bool uses_machine = false;
  bool uses_network = false;

  // Throws Error if the strategy was built for another hwloc.
  Placement place(const Site& site) const;
};

struct Offer {
  std::string hint;
  std::string meaning;
  std::string strategy;
  Cpus cpus;  // of the one thing that the hint names, if it does
};

class Strategies {
 public:
  // From any container of strategies that outlives this.
  template <typename Container>
  explicit Strategies(const Container& strategies) {
    for (const colltool_split_strategy& strategy : strategies) {
      if (strategy.accepts != nullptr && strategy.place != nullptr) list_.push_back(&strategy);
    }
  }

  std::optional<Hint> find(const std::string& text) const;
  std::optional<Hint> find_in_any_case(const std::string& text) const;
  // "; did you mean 'numa'?", or "".
  std::string suggestion(const std::string& text) const;
  // The hints that work at a site whose parts are all set.
  std::vector<Offer> offers(const Site& site) const;

 private:
  std::vector<std::string> spellings() const;

  std::vector<const colltool_split_strategy*> list_;
};

}  // namespace colltool::topology
