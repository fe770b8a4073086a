#pragma once

#include <doctest/doctest.h>

#include "plan/check/fault.hpp"
#include "verify/verifier.hpp"

namespace colltool::test {

// A verifier for one problem, with the bundled plugins.
struct Bench {
  explicit Bench(const verify::Problem& problem) : verifier(problem, registry::process_registry()) {}

  selection::Candidate choose(const rules::Choice& choice) const {
    selection::Candidate chosen = verifier.choose(choice);
    REQUIRE(chosen.refusal == std::string());
    return chosen;
  }

  std::vector<plan::Plan> plans(const rules::Choice& choice) const {
    return verifier.plan_all(choose(choice));
  }

  // "right", or the fault as "code: text".
  std::string verdict(std::vector<plan::Plan> given, uint32_t needs = 0) const {
    try {
      verifier.check(std::move(given), needs);
    } catch (const plan::Fault& fault) {
      return std::string(fault.code) + ": " + fault.what();
    }
    return "right";
  }

  verify::Verifier verifier;
};

}  // namespace colltool::test
