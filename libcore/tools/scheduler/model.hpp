#pragma once

#include <colltool/plugin/pset.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "registry/registry.hpp"
#include "scheduler/expression.hpp"

namespace colltool::scheduler {

enum class ModelKind { scaling, operation, generator };

// "; did you mean", or else all the choices.
std::string choices_hint(std::string_view word, const std::vector<std::string>& names);

struct Change {
  int add = 0;
  int remove = 0;
  bool operator==(const Change&) const = default;
};

// What a model is told about a job.
struct Situation {
  int ranks;
  int max_ranks;
  std::span<const colltool_pset_sample> samples;
};

// A plugin's model with values for its parameters. Whatever makes or changes one throws Error.
class Model {
 public:
  // From "NAME", "NAME(key=value, ...)" or "partial(NAME, key=value, ...)".
  Model(const registry::Registry& registry, ModelKind kind, const Expression& expression);
  Model(const registry::Registry& registry, ModelKind kind, std::string_view expression)
      : Model(registry, kind, parse_expression(expression)) {}

  // Takes values from a dictionary.
  void set_all(const Expression& values);
  bool has_parameter(std::string_view name) const;
  const char* name() const { return record_->name; }

  double speedup(const Situation& situation, int ranks) const;
  double gain(const Situation& situation, Change change, double before, double after) const;
  std::vector<Change> generate(const Situation& situation) const;

 private:
  void set(const Expression& value);
  colltool_pset_query query(const Situation& situation) const;

  const registry::PsetModel* record_;
  std::vector<colltool_pset_value> values_;
  std::vector<std::shared_ptr<const std::string>> texts_;  // Values point into them, also those of copies.
};

// A generator, and what its keywords `model` and `model_params` say about the job after a change.
struct Generator {
  Generator(const registry::Registry& registry, const Expression& expression);

  Model model;
  std::optional<Model> next_scaling;
  Expression next_parameters;
};

}  // namespace colltool::scheduler
