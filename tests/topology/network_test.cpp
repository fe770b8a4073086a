#include "topology/network.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "topology/hostlist.hpp"

namespace colltool::topology {
namespace {

std::string expanded(const std::string& list) {
  try {
    return join(expand_hostlist(list), " ");
  } catch (const Error& error) {
    return error.what();
  }
}

std::string switches_above(const std::string& node, const std::string& conf,
                           const std::string& topology = "") {
  try {
    return join(Network(conf, "t.conf", topology).place_of(node).switches, "|");
  } catch (const Error& error) {
    return error.what();
  }
}

using TextPairs = std::initializer_list<std::pair<std::string, std::string>>;

TEST_CASE("hostlists expand as in Slurm") {
  for (const auto& row : TextPairs{{"n[1-3,7]", "n1 n2 n3 n7"},
                                   {"n[08-11]", "n08 n09 n10 n11"},
                                   {"n[8-11]", "n8 n9 n10 n11"},
                                   {"n[001-2]", "n001 n002"},
                                   {"n[1-003]", "n1 n2 n3"},
                                   {"r[0-1]b[1-2]", "r0b1 r0b2 r1b1 r1b2"},
                                   {"a[1-2],b3 c,,d", "a1 a2 b3 c d"},
                                   {"a\r\nb[1]\r\n", "a b1"},
                                   {"n[1,1] [1-2] n[1-]", "n1 n1 1 2 n1"},
                                   {"n[1-2]-ib", "n1-ib n2-ib"}}) {
    CHECK_EQ(expanded(row.first), row.second);
  }
}

TEST_CASE("a bad hostlist is refused with the place") {
  for (const auto& row : TextPairs{{"a,n[3-1]", "character 4: the range '3-1' runs backwards"},
                                   {"n[]", "character 2: the brackets are empty"},
                                   {"n[a-c]", "'a-c' is no number or range"},
                                   {"n[1-5:2]", "'1-5:2' is no number or range"},
                                   {"n[1--5]", "runs backwards"},
                                   {"n[1-2", "character 2: this '[' has no ']'"},
                                   {"n1]", "character 3: this ']' has no '['"},
                                   {"n[0-9223372036854775807]", "limit of 1048576 names"},
                                   {"n[1-2000]x[1-2000]", "limit of 1048576 names"},
                                   {std::string(300, 'n'), "longer than 255 bytes"}}) {
    CHECK_MESSAGE(expanded(row.first).find(row.second) != std::string::npos, expanded(row.first));
  }
}

TEST_CASE("trees may be unbalanced, and need not be trees") {
  const std::string conf =
      "switchname=top switches=s[0-1],c # defined before its children\n"
      "SwitchName = a\tNodes = \"n1 both\"\n"
      "SwitchName=b Nodes=n2,\\\n  both\n"
      "SwitchName=c\u00a0Nodes=n3\n"
      "SwitchName=s0 Switches=a,b\nSwitchName=s1 Switches=a,b";
  CHECK_EQ(switches_above("n1", conf), "a|s0,s1|top");
  CHECK_EQ(switches_above("n2.example.org", conf), "b|s0,s1|top");
  CHECK_EQ(switches_above("both", conf), "a,b|s0,s1|top");
  CHECK_EQ(switches_above("n3", conf), "c||top");
  CHECK_EQ(switches_above("n4", conf), "");
}

TEST_CASE("a switch with nothing below it is only a warning") {
  const std::string used = "SwitchName=a Nodes=n1\nSwitchName=top Switches=a,idle\n";
  for (const char* children : {"", " Nodes=", " Nodes=\"\"", " Switches=,", " LinkSpeed=1"}) {
    const Network network(used + "SwitchName=idle" + children, "t.conf");
    CHECK_EQ(join(network.place_of("n1").switches, "|"), "a|top");
    CHECK(network.warning().starts_with("t.conf:3: warning: nothing is below the switch 'idle';"));
  }
  CHECK_EQ(Network(used + "SwitchName=idle Nodes=n2", "t.conf").warning(), "");
}

TEST_CASE("blocks pair up in the order of the file") {
  const std::string blocks = "BlockName=z Nodes=n[1-2]\nBlockName=y Nodes=n[3-4]\nBlockName=x Nodes=n[5-7]\n";
  CHECK_EQ(switches_above("n3", blocks + "BlockSizes=2,4,16"), "y|z+y|z+x");
  CHECK_EQ(switches_above("n7", blocks + "BlockSizes=2,4,16"), "x|x|z+x");
  CHECK_EQ(switches_above("n1", blocks), "z|z+y|z+x|z+x|z+x");
}

TEST_CASE("a bad topology.conf is refused with the line") {
  for (const auto& row : TextPairs{
           {"# nothing", "t.conf:1: there is no SwitchName"},
           {"\n\nSwitchName=a Nodes=n[2-1]", "t.conf:3: hostlist 'n[2-1]'"},
           {"SwitchName=a Nodes=n\nSwitchName=a Nodes=m", "t.conf:2: 'a' is already defined on line 1"},
           {"SwitchName=a Switches=b\nSwitchName=c Nodes=n", "t.conf:1: the switch 'b' is not defined"},
           {"SwitchName=a Nodes=n Switches=a", "t.conf:1: 'a' needs either Nodes or Switches"},
           {"SwitchName=top Switches=a\nSwitchName=a Switches=b\nSwitchName=b Switches=c,a\nSwitchName=c "
            "Nodes=n",
            "t.conf:2: the switches form a cycle, a > b > a"},
           {"SwitchName=a Switches=a", "t.conf:1: the switches form a cycle, a > a"},
           {"SwitchName=a Node=n", "t.conf:1: unknown key 'Node'; did you mean 'Nodes'?"},
           {"SwitchName=a Nodes=n1, n2", "t.conf:1: expected Key=Value at 'n2'"},
           {"SwitchName= Nodes=n", "t.conf:1: SwitchName has no value"},
           {"SwitchName=a Nodes=n\nBlockName=b Nodes=m", "t.conf:2: the file mixes switches and blocks"},
           {"BlockName=b Nodes=m\nBlockSizes=2,6", "t.conf:2: the block size '6'"},
           {"Include racks.conf", "t.conf:1: Include lines are not read"},
           {"RingName=r Nodes=n", "t.conf:1: rings are not supported"}}) {
    CHECK_EQ(switches_above("n", row.first).substr(0, row.second.size()), row.second);
  }
}

TEST_CASE("topology.yaml gives what topology.conf does") {
  const std::string tree =
      "- topology: t\n  tree:\n    switches:\n"
      "    - switch: top\n      children: s[0-1],c\n"
      "    - {switch: a, nodes: [n1, both], a_later_key: 1}\n"
      "    - {switch: b, nodes: &some 'n[2-3],both'}\n"
      "    - {switch: c, nodes: 4}\n"
      "    - {switch: s0, children: 'a,b'}\n    - {switch: s1, children: [a, b]}\n";
  const std::string blocks =
      "- topology: b\n  block:\n    blocks:\n    - {block: z, nodes: *some}\n    - {block: y, nodes: n1}\n"
      "    - {block: x, nodes: n5}\n    block_sizes:\n    - 2\n    - 4\n    - 16\n";
  CHECK_EQ(switches_above("both", "# a comment\n---\n" + tree), "a,b|s0,s1|top");
  CHECK_EQ(switches_above("4", tree), "c||top");
  CHECK_EQ(switches_above("n3", tree + blocks, "b"), "z|z+y|z+x");

  SUBCASE("the first default counts, or else the first of all") {
    const std::string is_default = "  cluster_default: true\n";
    CHECK_EQ(switches_above("n1", tree + blocks), "a|s0,s1|top");
    CHECK_EQ(switches_above("n1", tree + blocks + is_default), "y|z+y|z+x");
    CHECK_EQ(switches_above("n1", tree + is_default + blocks + is_default), "a|s0,s1|top");
  }
  SUBCASE("other kinds have no switches") {
    for (const char* kind :
         {"flat: true", "flat: {alpha_step_rank: true}", "ring: {rings: []}", "torus3d: {}"}) {
      const std::string text = tree + "- topology: other\n  " + kind;
      CHECK_EQ(switches_above("n1", text), "a|s0,s1|top");
      const NetworkPlace place = Network(text, "t.yaml", "other").place_of("n1");
      CHECK(place.switches.empty());
      CHECK(place.why_no_switches.starts_with("the topology 'other' in t.yaml is of the kind"));
    }
  }
  CHECK_EQ(switches_above("n1", tree + blocks, "c"), "t.conf:1: there is no topology 'c'; the file has t, b");
  CHECK(switches_above("n", "SwitchName=a Nodes=n", "t").starts_with("t.conf: only a topology.yaml names"));
}

TEST_CASE("a bad topology.yaml is refused with the line") {
  const std::string tree = "- topology: t\n  tree:\n    switches:\n";
  const std::string block = "- topology: t\n  block:\n";
  for (const auto& row : TextPairs{
           {"---\n", "1: the file must be a list of topologies"},
           {"---\ntopology: t", "1: the file must be a list of topologies"},
           {"- t", "1: expected 'topology: ...' here"},
           {"- flat: true", "1: this entry has no name"},
           {"- topology: t", "1: the topology 't' needs exactly one of"},
           {"- {topology: t, flat: true, tree: {}}", "1: the topology 't' needs exactly one of"},
           {"- {topology: t, flat: true}\n- {topology: t}",
            "2: the topology 't' is already defined on line 1"},
           {"- topology: t\n  cluster_default: ture", "2: 'cluster_default' must be true or false"},
           {"- topology: t\n  cluster-default: true", "2: unknown key 'cluster-default'; did you mean"},
           {"- topology: t\n\tflat: true", "2: YAML does not allow a tab"},
           {"- topology: t\n\u00a0 flat: true", "2: this line has a no-break space"},
           {"- {topology: t, flat: true}\n---\n- topology: u", "3: a second YAML document"},
           {tree, "1: the topology 't' lists no switches"},
           {tree + "      switch: a", "4: 'switches' must be a list"},
           {tree + "    - {switch: a, nodes: n[1-2]}", "4: this is not valid YAML"},
           {tree + "    - switch: a\n      node: n", "5: unknown key 'node'; did you mean 'nodes'?"},
           {tree + "    - switch: a\n      switch: b", "5: 'switch' is given twice"},
           {tree + "    - {switch: a, switches: b}", "4: the switches below a switch are its 'children'"},
           {tree + "    - {switch: a, nodes: n, children: b}", "4: 'a' needs either nodes or children"},
           {tree + "    - {switch: a, nodes: &a [*a]}", "4: 'nodes' must be a plain text"},
           {tree + "    - {switch: a, nodes: n}\n    - {switch: b, children: c}",
            "5: the switch 'c' is not defined"},
           {tree + "    - {switch: a, nodes: 'n[2-1]'}", "4: hostlist 'n[2-1]'"},
           {block + "    block_sizes: [2, 6]", "3: the block size '6'"},
           {block + "    blocks:\n    - nodes: n", "4: this entry has no name"},
           {std::string(1 << 20, '['), "1: too many brackets are open"},
           {"- " + std::string(5 << 20, 'a'), "1: the file is longer than the limit of 4M"}}) {
    CHECK_EQ(switches_above("n", row.first).substr(0, 7 + row.second.size()), "t.conf:" + row.second);
  }
}

TEST_CASE("the pattern tells an address's switches from a node name with dots") {
  const NetworkPlace place =
      parse_topology_address("top..s[0-1].n1.example.org", "switch.switch.switch.node");
  CHECK_EQ(join(place.switches, "|"), "s[0-1]||top");
  CHECK_EQ(place.node_name, "n1.example.org");
  CHECK(parse_topology_address("n1.example.org", "node").switches.empty());
  CHECK_EQ(join(parse_topology_address("b1.n1", "").switches, "|"), "b1");
  CHECK_THROWS_AS(parse_topology_address("n1", "switch.node"), Error);
}

}  // namespace
}  // namespace colltool::topology
