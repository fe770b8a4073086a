#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "mpich/reader.hpp"

namespace colltool::mpich {
namespace {

std::string describe_calls(const Calls& calls) {
  const std::vector<std::string> conditions = calls.conditions();
  return calls.call().name() + (conditions.empty() ? "" : " (" + join(conditions, ", ") + ")");
}

// Few programs have intercommunicators.
rules::Severity severity_for(const Calls& failing) {
  return failing.all_meet(yes(Quantity::inter)) ? rules::Severity::warning : rules::Severity::error;
}

// A built-in operation has no wider type, so a large message has many elements.
bool size_ensures_count(const Calls& calls) {
  constexpr uint64_t widest_type = 32;
  return calls.all_meet(yes(Quantity::built_in)) &&
         calls[Quantity::avg_bytes].min / widest_type >= calls[Quantity::ranks].max;
}

class PathChecker {
 public:
  PathChecker(const File& file, rules::Findings& findings) : file_(file), findings_(findings) {}

  void check() {
    for (const Call& call : all_calls())
      walk(file_.tree, Calls(call), [&](const Step& step) { visit(step); });
    for (const auto& [place, names] : missing_) {
      findings_.error(
          place, "missing-collective",
          fmt::format("the file replaces MPICH's whole tree, and has nothing for {}", join(names, ", ")),
          "add a key for each; 'colltool tune --host-rules' writes a whole tree to start from");
    }
    if (!findings_.hopeless()) report_unreached(file_.tree, nullptr);
  }

 private:
  void visit(const Step& step) {
    const Node& node = step.node;
    if (!step.entering.is_empty()) reached_.insert(&node);
    if (&node == &file_.tree.front()) named_at_ = INT32_MAX;
    if (step.depth <= named_at_) named_at_ = node.kind == Node::Kind::collective ? step.depth : INT32_MAX;
    if (node.kind == Node::Kind::test) check_quantity(node, step.asked);
    if (node.kind == Node::Kind::leaf && step.depth < named_at_) {
      findings_.error(node.place, "misplaced-key", "this algorithm belongs to no collective",
                      "put it under a key 'collective=NAME'");
    } else if (node.algorithm != nullptr) {
      check_leaf(node, step.entering);
    }
    // The devices pass a call on for which they have nothing.
    if (step.stranded.is_empty() || file_.layer != Layer::generic) return;
    if (node.kind == Node::Kind::collective) {
      missing_[node.place].push_back(step.stranded.call().name());
    } else {
      const std::string other = key_for(node.test.opposite());
      findings_.add({severity_for(step.stranded), node.place, "missing-key",
                     fmt::format("no key here takes {}, and such a call crashes MPICH",
                                 step.depth < named_at_ ? "some calls" : describe_calls(step.stranded)),
                     fmt::format("add \"{}\": {{ ... }} after this one",
                                 other.empty() ? any_key(node.test.quantity) : other)});
    }
  }

  void check_quantity(const Node& node, const Calls& asked) {
    const Quantity quantity = node.test.quantity;
    const Call call = asked.call();
    const std::string_view name = key_name(quantity);
    if (!is_defined(quantity, call)) {
      std::vector<std::string> others;
      for (Quantity other :
           {Quantity::avg_bytes, Quantity::total_bytes, Quantity::count, Quantity::commutative,
            Quantity::built_in, Quantity::in_place, Quantity::regular}) {
        if (is_defined(other, call)) others.emplace_back(key_name(other));
      }
      findings_.error(node.place, "undefined-quantity",
                      fmt::format("MPICH has no {} for {}", name, call.name()),
                      "test only the communicator" + (others.empty() ? "" : ", or " + join(others, ", ")));
      return;
    }
    const Collective c = call.collective;
    const bool is_size = quantity == Quantity::avg_bytes || quantity == Quantity::total_bytes;
    const bool is_count = quantity == Quantity::count || quantity == Quantity::few;
    const bool is_in_elements = is_size && counts_elements(call);
    const bool may_differ =
        is_size ? c == COLLTOOL_ALLTOALLV || c == COLLTOOL_ALLTOALLW || (is_in_elements && has_root(c))
                : is_count && !is_reduction(c);
    if (may_differ && !asked.all_meet(yes(Quantity::inter))) {
      findings_.warning(
          node.place, "size-meaning",
          fmt::format(
              "for {}, {} counts {}, so ranks may choose different algorithms and hang", call.name(), name,
              is_size && !is_in_elements ? "what each rank sends" : "each rank's own elements, not bytes"),
          "use one algorithm for all sizes");
    } else if (is_in_elements) {
      findings_.note(node.place, "size-meaning",
                     fmt::format("for {}, {} counts elements, not bytes", call.name(), name), "");
    } else if (is_size && c == COLLTOOL_ALLTOALL && !asked.all_meet(no(Quantity::in_place))) {
      findings_.warning(node.place, "size-meaning",
                        "this size comes from the send arguments, which mean nothing in place",
                        "test it under 'is_sendbuf_inplace=no'");
    }
  }

  void check_leaf(const Node& node, const Calls& calls) {
    const Algorithm& algorithm = *node.algorithm;
    if (algorithm.layer != file_.layer) {
      findings_.error(
          node.place, "cannot-serve",
          fmt::format("{} belongs to another of MPICH's layers than most of this file", node.leaf_name()),
          fmt::format("move it to the file for {}", variable_of(algorithm.layer)));
      return;
    }
    if (algorithm.call != calls.call()) {
      findings_.error(
          node.place, "cannot-serve",
          fmt::format("this is an algorithm of {}; for {}, MPICH aborts or leaves the data as it was",
                      algorithm.call.name(), calls.call().name()),
          fmt::format("name one of {}", calls.call().name()));
      return;
    }
    // MPICH's own tree has unguarded leaves for calls without data, which return before they get there.
    if (calls[Quantity::avg_bytes].max == 0) return;
    for (const Test& need : algorithm.needs) {
      if (calls.all_meet(need) || (need == no(Quantity::few) && size_ensures_count(calls))) continue;
      const Calls failing = calls.where(need.opposite());
      const std::string guard = key_for(need);
      findings_.add({severity_for(failing), node.place, "precondition",
                     fmt::format("{} cannot serve {}, and MPICH does not check that", algorithm.name,
                                 describe_calls(failing)),
                     guard.empty() ? fmt::format("put a branch '{}' with another algorithm before it",
                                                 key_for(need.opposite()))
                                   : fmt::format("put it under '{}'", guard)});
    }
  }

  void report_unreached(const Tree& tree, const Node* parent) {
    for (const Node& node : tree) {
      if (node.kind == Node::Kind::unknown || node.kind == Node::Kind::leaf) return;
      if (reached_.contains(&node)) {
        report_unreached(node.below, node.kind == Node::Kind::collective ? &node : parent);
        continue;
      }
      if (node.kind == Node::Kind::collective && !node.call) continue;
      // MPICH's own tree has this branch for scan.
      const bool is_idle_inter = node.key == "comm_type=inter" && parent != nullptr &&
                                 Calls(*parent->call).all_meet(no(Quantity::inter));
      const bool is_demanded =
          node.kind == Node::Kind::any && &node != &tree.front() && (&node - 1)->needs_next_sibling();
      if (is_idle_inter || is_demanded) continue;
      findings_.warning(
          node.place, "dead-rule",
          fmt::format("no call reaches {}: the keys before and above it leave none", rules::quote(node.key)),
          "put narrower tests first, or remove it");
    }
  }

  const File& file_;
  rules::Findings& findings_;
  std::set<const Node*> reached_;
  std::map<rules::Place, std::vector<std::string>> missing_;  // by the last of the collectives
  int named_at_ = INT32_MAX;  // the depth of the collective's key on the present path
};

}  // namespace

void check_paths(const File& file, rules::Findings& findings) { PathChecker(file, findings).check(); }

}  // namespace colltool::mpich
