#include "plan/layout.hpp"

#include <colltool/plugin/collective.h>
#include <doctest/doctest.h>

#include <random>

#include "base/error.hpp"
#include "planned.hpp"

namespace colltool::test {
namespace {

using plan::Layout;
using plan::Sequence;
using plugin::Grouping;
using plugin::RankList;
using Values = std::vector<int32_t>;
using Levels = std::vector<Values>;

Levels tables_of(const Layout& layout) {
  const colltool_shape shape = layout.shape(0, 0);
  Levels tables(shape.levels);
  for (int level = 0; level < shape.levels; ++level) {
    tables[level].assign(shape.group_of[level], shape.group_of[level] + shape.ranks);
  }
  return tables;
}

Levels groups_in(const Values& numbers) {
  Levels groups(*std::max_element(numbers.begin(), numbers.end()) + 1);
  for (size_t rank = 0; rank < numbers.size(); ++rank)
    groups[numbers[rank]].push_back(static_cast<int>(rank));
  return groups;
}

void check_grouping(Grouping grouping, const Values& numbers) {
  const Levels groups = groups_in(numbers);
  REQUIRE(grouping.groups() == groups.size());
  const auto [smallest, largest] = std::ranges::minmax(groups, {}, &Values::size);
  CHECK(grouping.smallest() == smallest.size());
  CHECK(grouping.largest() == largest.size());
  CHECK(grouping.is_consecutive() == std::is_sorted(numbers.begin(), numbers.end()));
  for (int group = 0; group < grouping.groups(); ++group) {
    REQUIRE(grouping.group_size(group) == groups[group].size());
    for (int n = 0; n < grouping.group_size(group); ++n) {
      CHECK(grouping.member(group, n) == groups[group][n]);
      CHECK(grouping.group_of(groups[group][n]) == group);
    }
    CHECK(grouping.member(group, grouping.group_size(group)) == -1);
  }
}

void check_lists(Grouping grouping, const Values& numbers, Grouping within, const Values& outer) {
  const Levels groups = groups_in(numbers);
  for (size_t n = 0; n < std::min<size_t>(3, grouping.largest()); ++n) {
    for (int group = 0; group < within.groups(); ++group) {
      const RankList list = grouping.nth_members(static_cast<int>(n), within, group);
      Values expected(numbers.size(), -1), found(numbers.size());
      int count = 0;
      for (const Values& members : groups) {
        if (n >= members.size() || outer[members[n]] != group) continue;
        CHECK(list[count] == members[n]);
        expected[members[n]] = count++;
      }
      for (size_t rank = 0; rank < found.size(); ++rank) found[rank] = list.index_of(static_cast<int>(rank));
      CHECK(list.size() == count);
      CHECK(found == expected);
    }
  }
}

TEST_CASE("levels nest and count by their lowest ranks, whatever the keys") {
  const Layout layout({{5, 5, -1, 5, 5, 5}, {9, -7, 9, 9, -7, INT32_MAX}});
  CHECK(tables_of(layout) == Levels{{0, 1, 2, 0, 1, 3}, {0, 1, 0, 0, 1, 2}});
  CHECK(layout.ranks() == 6);
  CHECK(layout.nodes() == 3);
  CHECK(layout.most_ranks_on_a_node() == 3);
  CHECK(layout.node_of(4) == 1);
  CHECK(tables_of(layout.restricted_to(Sequence(Values{4, 3, 2, 0}))) == Levels{{0, 1, 2, 1}, {0, 1, 1, 1}});
}

TEST_CASE("switches hold whole nodes, and are no level") {
  const auto switches_of = [](const Layout& layout) {
    const colltool_shape shape = layout.shape(0, COLLTOOL_IGNORES_GROUP_OF);
    Values numbers(layout.ranks());
    for (int rank = 0; rank < layout.ranks(); ++rank) numbers[rank] = Grouping(shape.switches).group_of(rank);
    return numbers;
  };
  const Levels nodes = {{0, 1, 2, 0, 3, 2}};
  const Layout layout(nodes, {}, {7, -4, 7, 9, 5, 7});
  CHECK(tables_of(layout) == nodes);
  CHECK(switches_of(layout) == Values{0, 1, 0, 0, 2, 0});
  CHECK(switches_of(layout.restricted_to(Sequence(Values{4, 3, 1, 2}))) == Values{0, 1, 2, 1});
  CHECK(switches_of(Layout(nodes)) == Values(6));

  colltool_shape old = layout.shape(0, 0);
  old.size = offsetof(colltool_shape, switches);
  const colltool_call call{sizeof call, COLLTOOL_BARRIER};
  CHECK(plugin::Builder(nullptr, &old, &call, nullptr).switches().groups() == 1);
}

TEST_CASE("groupings and their lists agree with the full tables") {
  std::mt19937 random(3);
  for (int ranks = 1; ranks <= 24; ++ranks) {
    Levels keys(3, Values(ranks));
    for (Values& level : keys) {
      for (int32_t& key : level) key = static_cast<int32_t>(random() % 3);
      if (ranks % 3 == 0) std::sort(level.begin(), level.end());
    }
    const Layout layout(keys);
    const colltool_shape shape = layout.shape(0, COLLTOOL_IGNORES_GROUP_OF);
    Levels tables = tables_of(layout);
    Values runs(ranks);
    for (int rank = 1; rank < ranks; ++rank)
      runs[rank] = runs[rank - 1] + (keys[2][rank] != keys[2][rank - 1]);
    tables.insert(tables.end(), {runs, Sequence::counting(ranks).values(), Values(ranks)});
    const colltool_grouping* groupings[] = {shape.groupings[0], shape.groupings[1], shape.groupings[2],
                                            shape.runs,         shape.singles,      shape.whole};
    for (size_t i = 0; i < tables.size(); ++i) {
      check_grouping(Grouping(groupings[i]), tables[i]);
      for (size_t k = 0; k < tables.size(); ++k) {
        check_lists(Grouping(groupings[i]), tables[i], Grouping(groupings[k]), tables[k]);
      }
    }
  }
}

TEST_CASE("a query out of range has no answer") {
  const Layout layout({{0, 0, 1}});
  const colltool_shape shape = layout.shape(0, 0);
  const Grouping nodes(shape.groupings[0]), whole(shape.whole);
  const RankList leaders = nodes.nth_members(0, whole, 0);
  for (int wrong : {-1, 3}) {
    CHECK(nodes.group_of(wrong) == -1);
    CHECK(nodes.group_size(wrong) == -1);
    CHECK(nodes.member(wrong, 0) == -1);
    CHECK(nodes.member(0, wrong) == -1);
    CHECK(leaders[wrong] == -1);
    CHECK(leaders.index_of(wrong) == -1);
    CHECK_THROWS(nodes.nth_members(wrong, whole, 0));
    CHECK_THROWS(nodes.nth_members(0, whole, wrong));
  }
}

TEST_CASE("the full tables are made once, through the store, and only for planners that may read them") {
  int stored = 0;
  const Layout all({Values(4096), Values(4096)}, [&](std::span<const int32_t> values) {
    ++stored;
    return plan::lasting_copy(values, {});
  });
  const Layout half = all.restricted_to(Sequence::counting(2048));
  CHECK(half.shape(0, COLLTOOL_IGNORES_GROUP_OF).group_of == nullptr);
  CHECK(stored == 0);
  CHECK(half.shape(0, 0).group_of[1] == Layout(half).shape(1, COLLTOOL_USES_SUBGROUPS).group_of[1]);
  CHECK(stored == 2);
}

TEST_CASE("a planner that asks for groupings fails on a shape from before them") {
  const colltool_shape old{offsetof(colltool_shape, groupings), 1, 0, 1};
  const colltool_call call{sizeof call, COLLTOOL_BARRIER};
  CHECK_THROWS_AS(plugin::Builder(nullptr, &old, &call, nullptr).nodes(), std::runtime_error);
}

TEST_CASE("listed groups keep to the rules of groups") {
  const Levels keys = {{0, 0, 1, 1, 0, 0, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}};
  const Layout layout(keys);
  const auto outcome = [&](const Writer& write) -> std::string {
    try {
      return std::to_string(
          planned(write, {sizeof(colltool_call), COLLTOOL_BARRIER}, layout, 0).groups.size());
    } catch (const Error& error) {
      return error.what();
    }
  };
  const auto outcome_of = [&](auto... groups) {
    return outcome([&](plugin::Builder& b) {
      const auto name = [&](auto group) {
        if constexpr (std::is_same_v<decltype(group), RankList>) {
          b.listed_group(group, COLLTOOL_INTRA_NODE);
        } else {
          b.group(group, COLLTOOL_INTRA_NODE);
        }
      };
      (name(groups), ...);
    });
  };
  const colltool_shape shape = layout.shape(0, 0);
  const Grouping singles(shape.singles), pairs(shape.groupings[0]), nodes(shape.groupings[1]);
  const RankList couple = singles.nth_members(0, pairs, 0), node = singles.nth_members(0, nodes, 0);
  const RankList leaders = pairs.nth_members(0, nodes, 0);
  CHECK(outcome_of(couple, leaders, couple, Values{0, 2}) == "2");
  CHECK(outcome_of(Values{0, 5}, node, Values{7, 0}) == "3");
  CHECK(outcome_of(couple, node).ends_with("different channels"));
  CHECK(outcome_of(node, leaders).ends_with("different channels"));
  CHECK(outcome_of(node, Values{0, 5, 3}).ends_with("different channels"));
  CHECK(outcome_of(Values{0, 5, 3}, node).ends_with("different channels"));
  CHECK(outcome_of(singles.nth_members(0, nodes, 1)).ends_with("does not hold this rank"));

  const Layout other(keys);
  const Grouping foreign(other.shape(0, 0).whole);
  const colltool_rank_list own_making{sizeof own_making, 2};
  for (RankList list : {RankList(nullptr), RankList(&own_making), foreign.nth_members(0, foreign, 0)}) {
    CHECK(outcome_of(list).ends_with("this call's shape"));
  }
}

}  // namespace
}  // namespace colltool::test
