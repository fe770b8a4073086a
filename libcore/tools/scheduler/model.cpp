#include "scheduler/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::scheduler {
namespace {

bool is_of_kind(const colltool_pset_model& record, ModelKind kind) {
  if (kind == ModelKind::scaling) return record.speedup != nullptr;
  return kind == ModelKind::operation ? record.gain != nullptr : record.generate != nullptr;
}

const registry::PsetModel& find_model(const registry::Registry& registry, ModelKind kind,
                                      const std::string& name) {
  const auto noun = [](ModelKind each) {
    return std::array{"a scaling model", "an operation model", "a generator"}[static_cast<size_t>(each)];
  };
  std::vector<std::string> names;
  const registry::PsetModel* namesake = nullptr;
  for (const registry::PsetModel& record : registry.pset_models()) {
    const bool is_named = to_lower(record.name) == to_lower(name);
    if (is_named && is_of_kind(record, kind)) return record;
    if (is_named) namesake = &record;
    if (is_of_kind(record, kind)) names.emplace_back(record.name);
  }
  for (ModelKind other : {ModelKind::scaling, ModelKind::operation, ModelKind::generator}) {
    if (namesake == nullptr || !is_of_kind(*namesake, other)) continue;
    throw Error(fmt::format("{} is {}, but this must be {}; see dyn_psets(3)", namesake->name, noun(other),
                            noun(kind)));
  }
  throw Error(fmt::format("no plugin offers {} named '{}'{}", noun(kind), printable(name),
                          choices_hint(name, names)));
}

Expression without_partial(Expression call) {
  if (call.kind != Expression::Kind::call || call.text != "partial") return call;
  if (call.items.empty() || !call.items[0].key.empty() || call.items[0].kind != Expression::Kind::name)
    throw Error("the first argument of partial must be a name");
  call.text = call.items[0].text;
  call.items.erase(call.items.begin());
  return call;
}

Expression without_result_keywords(const Expression& expression) {
  Expression call = without_partial(expression);
  std::erase_if(call.items,
                [](const Expression& item) { return item.key == "model" || item.key == "model_params"; });
  return call;
}

colltool_pset_value checked_value(const colltool_pset_parameter& parameter, const Expression& value) {
  using enum Expression::Kind;
  if (value.kind == none) return {parameter.default_value, nullptr};
  if (value.kind == number && value.number >= parameter.min_value && value.number <= parameter.max_value &&
      (parameter.is_whole == 0 || value.number == std::floor(value.number)))
    return {value.number, nullptr};
  std::string allowed = fmt::format("a {}number from {} to {}", parameter.is_whole != 0 ? "whole " : "",
                                    parameter.min_value, parameter.max_value);
  for (const char* const* word = parameter.words; word != nullptr && *word != nullptr; ++word) {
    const bool is_any = std::string_view(*word) == "*";
    if ((value.kind == text || value.kind == name) && (is_any || to_lower(*word) == to_lower(value.text)))
      return {parameter.default_value, *word};
    allowed = is_any ? "a text" : fmt::format("{} or '{}'", allowed, *word);
  }
  throw Error(fmt::format("{} must be {}", parameter.name, allowed));
}

}  // namespace

std::string choices_hint(std::string_view word, const std::vector<std::string>& names) {
  const std::string nearest = did_you_mean(word, names);
  return !nearest.empty() || names.empty() ? nearest : "; there are " + join(names, ", ");
}

Model::Model(const registry::Registry& registry, ModelKind kind, const Expression& expression) {
  const Expression call = without_partial(expression);
  if (call.text.empty()) throw Error("expected a name, or a call such as NAME(key=value)");
  record_ = &find_model(registry, kind, call.text);
  for (auto* entry = record_->parameters; entry != nullptr && *entry != nullptr; ++entry) {
    if ((*entry)->size < sizeof **entry || (*entry)->name == nullptr)
      throw Error(fmt::format("{}: a parameter of {} lacks its `size` or `name`", record_->file, name()));
    values_.push_back({(*entry)->default_value, nullptr});
  }
  for (const Expression& item : call.items) set(item);
}

void Model::set_all(const Expression& values) {
  if (values.kind != Expression::Kind::dictionary && values.kind != Expression::Kind::none)
    throw Error("model_params must be a dictionary, such as {'t_s': 1}");
  for (const Expression& item : values.items) set(item);
}

bool Model::has_parameter(std::string_view name) const {
  return std::any_of(record_->parameters, record_->parameters + values_.size(),
                     [&](const colltool_pset_parameter* parameter) { return parameter->name == name; });
}

void Model::set(const Expression& value) {
  if (value.key.empty()) throw Error(fmt::format("write each argument of {} as key=value", name()));
  std::vector<std::string> names;
  for (size_t index = 0; index < values_.size(); ++index) {
    const colltool_pset_parameter& parameter = *record_->parameters[index];
    if (names.emplace_back(parameter.name) != value.key) continue;
    const char*& word = (values_[index] = checked_value(parameter, value)).word;
    if (word != nullptr && std::string_view(word) == "*")
      word = texts_.emplace_back(std::make_shared<const std::string>(value.text))->c_str();
    return;
  }
  throw Error(fmt::format("{} has no parameter '{}'{}", name(), printable(value.key),
                          choices_hint(value.key, names)));
}

colltool_pset_query Model::query(const Situation& situation) const {
  return {sizeof(colltool_pset_query), values_.data(),           situation.ranks,
          situation.max_ranks,         situation.samples.data(), situation.samples.size()};
}

double Model::speedup(const Situation& situation, int ranks) const {
  const colltool_pset_query asked = query(situation);
  return record_->speedup(&asked, ranks);
}

double Model::gain(const Situation& situation, Change change, double before, double after) const {
  const colltool_pset_query asked = query(situation);
  return record_->gain(&asked, change.add, change.remove, before, after);
}

std::vector<Change> Model::generate(const Situation& situation) const {
  const colltool_pset_query asked = query(situation);
  std::vector<Change> changes;
  record_->generate(
      &asked,
      [](void* sink, int32_t add, int32_t remove) {
        static_cast<std::vector<Change>*>(sink)->push_back({add, remove});
      },
      &changes);
  return changes;
}

Generator::Generator(const registry::Registry& registry, const Expression& expression)
    : model(registry, ModelKind::generator, without_result_keywords(expression)) {
  for (const Expression& item : expression.items) {
    if (item.key == "model_params") next_parameters = item;
    if (item.key == "model" && item.kind != Expression::Kind::none)
      next_scaling.emplace(registry, ModelKind::scaling, item);
  }
  if (next_scaling) next_scaling->set_all(next_parameters);
}

}  // namespace colltool::scheduler
