#include "registry/registry.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"

namespace colltool::registry {
namespace {

int plan_nothing(colltool_builder*, const colltool_shape*, const colltool_call*, const int64_t*) { return 0; }

// A sound plugin, for each test to spoil.
struct Offer {
  colltool_parameter parameter{sizeof parameter, "radix", nullptr, 2, 2, 8};
  const colltool_parameter* parameters[2] = {&parameter};
  colltool_algorithm algorithm{.size = sizeof algorithm,
                               .collective = COLLTOOL_BCAST,
                               .name = "tree",
                               .parameters = parameters,
                               .plan = plan_nothing};
  const colltool_algorithm* algorithms[3] = {&algorithm};
  colltool_component component{sizeof component, "mine", nullptr, algorithms};
  const colltool_component* components[2] = {&component};
  colltool_policy policy{sizeof policy, "mine"};
  const colltool_policy* policies[2] = {&policy};
  colltool_plugin plugin{sizeof plugin, COLLTOOL_PLUGIN_ABI, "mine", "1", nullptr, components};
};

uint64_t digest_of(std::initializer_list<const Offer*> offers) {
  Registry registry;
  for (const Offer* offer : offers) registry.add(&offer->plugin, "file.so");
  return registry.digest();
}

TEST_CASE("an algorithm is found by component, collective and name") {
  const Offer offer;
  Registry registry;
  registry.add(&offer.plugin, "mine.so");
  const Component* component = registry.find_component("mine");
  REQUIRE(component != nullptr);
  CHECK(component->file == "mine.so");
  REQUIRE(component->find(COLLTOOL_BCAST, "tree") != nullptr);
  CHECK(component->find(COLLTOOL_BCAST, "tree")->default_parameters() == std::vector<int64_t>{2});
  CHECK(component->find(COLLTOOL_REDUCE, "tree") == nullptr);
  CHECK(registry.find_component("other") == nullptr);
}

TEST_CASE("a faulty plugin is refused with its reason, and adds nothing") {
  static const colltool_direct no_functions{sizeof no_functions};
  const std::pair<const char*, void (*)(Offer&)> faults[] = {
      {"upgrade colltool", [](Offer& o) { ++o.plugin.abi; }},
      {"must set `size`", [](Offer& o) { o.plugin.size = 0; }},
      {"no licence", [](Offer& o) { o.plugin.init = [](const colltool_host*) { return "no licence"; }; }},
      {"names the host MPI", [](Offer& o) { o.component.name = "native"; }},
      {"has no name", [](Offer& o) { o.algorithm.name = ""; }},
      {"unknown collective", [](Offer& o) { o.algorithm.collective = static_cast<colltool_collective>(22); }},
      {"listed twice", [](Offer& o) { o.algorithms[1] = &o.algorithm; }},
      {"one of `plan` and `direct`", [](Offer& o) { o.algorithm.plan = nullptr; }},
      {"needs `start`", [](Offer& o) { o.algorithm.plan = nullptr, o.algorithm.direct = &no_functions; }},
      {"must set `decide`", [](Offer& o) { o.plugin.policies = o.policies; }},
      {"outside its bounds", [](Offer& o) { o.parameter.default_value = 9; }}};
  for (const auto& [reason, spoil] : faults) {
    Offer offer;
    spoil(offer);
    Registry registry;
    CHECK_THROWS_WITH_AS(registry.add(&offer.plugin, "mine.so"), doctest::Contains(reason), Error);
    CHECK(registry.components().empty());
    CHECK(registry.policies().empty());
    CHECK(registry.plugins().empty());
  }
}

TEST_CASE("a name that is taken names the first file, which stays") {
  const Offer first, second;
  Registry registry;
  registry.add(&first.plugin, "first.so");
  CHECK_THROWS_WITH_AS(registry.add(&second.plugin, "second.so"), doctest::Contains("first.so"), Error);
  CHECK(registry.components().size() == 1);
}

TEST_CASE("fields beyond a struct's own size are not read") {
  Offer offer;
  offer.plugin.size = offsetof(colltool_plugin, components);
  Registry registry;
  registry.add(&offer.plugin, "old.so");
  CHECK(registry.plugins().size() == 1);
  CHECK(registry.components().empty());
}

TEST_CASE("the digest follows what selection reads, and not the order of loading") {
  Offer one, other, changed;
  other.component.name = "other";
  CHECK(digest_of({&one, &other}) == digest_of({&other, &one}));
  CHECK(digest_of({&one}) == digest_of({&changed}));
  changed.algorithm.limits.max_bytes = 64;
  CHECK(digest_of({&one}) != digest_of({&changed}));
}

TEST_CASE("folders are searched once each, and only by absolute paths") {
  const Registry registry({".", SAMPLE_FOLDER "/missing", SAMPLE_FOLDER, SAMPLE_FOLDER "/../sample"});
  REQUIRE(registry.problems().size() == 2);
  CHECK(registry.problems()[0].find("absolute") != std::string::npos);
  CHECK(registry.problems()[1].find("/missing") != std::string::npos);
  REQUIRE(registry.find_component("sample") != nullptr);
  CHECK(registry.find_component("sample")->find(COLLTOOL_BARRIER, "roll_call")->needs ==
        COLLTOOL_NEEDS_ONE_NODE);
}

}  // namespace
}  // namespace colltool::registry
