// Declaring a collective component in C++. <colltool/plugin/collective.h> says what each field means.
#ifndef COLLTOOL_PLUGIN_COLLECTIVE_HPP
#define COLLTOOL_PLUGIN_COLLECTIVE_HPP

#include <colltool/plugin/collective.h>

#include <deque>
#include <initializer_list>
#include <vector>

namespace colltool::plugin {

constexpr colltool_parameter number_parameter(const char* name, const char* summary, int64_t default_value,
                                              int64_t min_value, int64_t max_value) {
  return {sizeof(colltool_parameter), name, summary, default_value, min_value, max_value, 0};
}

constexpr colltool_parameter bytes_parameter(const char* name, const char* summary, int64_t default_value,
                                             int64_t min_value, int64_t max_value) {
  return {sizeof(colltool_parameter), name, summary, default_value, min_value, max_value, 1};
}

// Texts must live as long as the process. Set one of `plan` and `direct`.
struct Algorithm {
  const char* name = nullptr;
  const char* summary = nullptr;
  colltool_planner plan = nullptr;
  std::vector<colltool_parameter> parameters{};
  colltool_bounds suits{};
  uint32_t needs = 0;
  colltool_bounds limits{};
  uint64_t max_element_bytes = 0;
  const colltool_direct* direct = nullptr;
  uint64_t (*estimate)(const colltool_node_shape*, uint64_t bytes) = nullptr;
};

// The algorithms for one collective, in order of preference.
struct Offer {
  colltool_collective collective;
  std::vector<Algorithm> algorithms;
};

// Owns the C description of a component, so it must live as long as the process.
class Component {
 public:
  Component(const char* name, const char* summary, std::initializer_list<Offer> offers,
            void* (*attach)(const colltool_team*) = nullptr, void (*detach)(void*) = nullptr) {
    for (const Offer& offer : offers) {
      for (const Algorithm& algorithm : offer.algorithms) add(offer.collective, algorithm);
    }
    list_.push_back(nullptr);
    component_ = {sizeof component_, name, summary, list_.data(), attach, detach};
  }
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;

  const colltool_component* get() const { return &component_; }

 private:
  struct Entry {
    std::vector<colltool_parameter> parameters;
    std::vector<const colltool_parameter*> parameter_list;
    colltool_algorithm algorithm;
  };

  void add(colltool_collective collective, const Algorithm& given) {
    Entry& entry = entries_.emplace_back();
    entry.parameters = given.parameters;
    for (const colltool_parameter& parameter : entry.parameters) entry.parameter_list.push_back(&parameter);
    entry.parameter_list.push_back(nullptr);
    entry.algorithm = {sizeof(colltool_algorithm),
                       collective,
                       given.name,
                       given.summary,
                       entry.parameter_list.data(),
                       given.needs,
                       given.limits,
                       given.max_element_bytes,
                       given.suits,
                       given.plan,
                       given.direct,
                       given.estimate};
    list_.push_back(&entry.algorithm);
  }

  std::deque<Entry> entries_;
  std::vector<const colltool_algorithm*> list_;
  colltool_component component_{};
};

}  // namespace colltool::plugin
#endif
