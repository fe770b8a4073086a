"""The command line of colltool topo-split: placing ranks, output and bad input."""

import json
import os
import xml.etree.ElementTree as xml

import harness

DEVICES = harness.SOURCE / "tests" / "topology" / "data" / "devices.xml"
TREE = DEVICES.with_name("tree.conf")
YAML = DEVICES.with_name("topologies.yaml")
MACHINE = ["--input", "pack:2 [numa] core:2 pu:2"]


class Output(harness.Case):
    def places(self, *options, machine=MACHINE[1]):
        ranks = self.colltool_json("topo-split", "--input", machine, *options)["ranks"]
        return " ".join(f"{rank['node']}/{rank['cpus']}".replace("node0/", "") for rank in ranks)

    def test_policies(self):
        self.assertEqual(self.places(), "0-1 2-3 4-5 6-7")
        self.assertEqual(self.places("-n", 3, "--bind-to", "hwthread", "--map-by", "numa"), "0 4 1")
        self.assertEqual(self.places("--bind-to", "core:2"), "0-3 4-7")
        self.assertEqual(self.places("--ranks", 3, "--bind-to", "numa"), "0-3 4-7 0-3")
        self.assertEqual(self.places("--ranks", 3, "--hosts", "a,b"), "a/0-1 a/2-3 b/0-1")
        self.assertEqual(self.places("--ranks", 3, "--hosts", "a,b", "--map-by", "node"), "a/0-1 b/0-1 a/2-3")
        self.assertEqual(self.places("--ranks", 3, "--hosts", "a,b,a"), "a/0-1 b/0-1 a/2-3")
        self.assertEqual(self.places("--cpus", " 7, 0 ; 2 - 3;", "--ranks", 4, "--hosts", "a,b"), "a/0,7 a/2-3 b/0,7 b/2-3")

    def test_memory_with_no_cpus_of_its_own_gets_no_ranks(self):
        machine = "[numa] pack:2 [numa] core:2 pu:1"
        self.assertEqual(self.places("--map-by", "numa", machine=machine), "0 2 1 3")
        self.assertEqual(self.places("--bind-to", "numa", machine=machine), "0-1 2-3")

    def test_any_blank_separates_synthetic_levels(self):
        self.assertEqual(self.places(machine="core:2\tpu:2\r\n"), "0-1 2-3")

    def test_any_overfull_node_gives_a_warning(self):
        result = self.colltool("topo-split", *MACHINE, "--hosts", "a,b,b", "--ranks", 9)
        self.assertIn("a node has 6 ranks and room for 4", result.stderr)

    def test_an_empty_switch_gives_a_warning(self):
        conf = self.write("t.conf", "SwitchName=idle\nSwitchName=a Nodes=n1\n")
        result = self.colltool("topo-split", *MACHINE, "--network", conf, "--hint", "switch_level:1")
        self.assertIn("t.conf:1: warning: nothing is below the switch 'idle'", result.stderr)

    def test_a_byte_that_is_not_utf8_gives_a_warning(self):
        conf = self.write("t.conf", "SwitchName=a Nodes=n1\n# Z\xfcrich\n".encode("latin-1"))
        result = self.colltool("topo-split", *MACHINE, "--network", conf, "--hint", "switch_level:1")
        self.assertIn("t.conf:2: warning: the byte \\xfc is not UTF-8", result.stderr)

    def test_alone_it_previews_this_machine(self):
        result = self.colltool_json("topo-split", "--hint", "machine")
        self.assertTrue(result["preview"])
        self.assertEqual(result["groups"], [list(range(len(result["ranks"])))])
        self.assertEqual(result["ranks"][0]["node"], os.uname().nodename)

    def test_tree(self):
        self.assertEqual(
            self.colltool("topo-split", *MACHINE, "--cpus", "4;3-4;5-6").stdout,
            "numa: 1 group from 3 ranks on 1 node; 1 with no group (preview of pack:2 [numa] core:2 pu:2)\n\n"
            "node node0\n"
            "└─ group 0: NUMA node 1, 2 ranks\n"
            "   ├─ rank 0 -> new rank 0  CPU 4\n"
            "   └─ rank 2 -> new rank 1  CPUs 5-6\n\n"
            "MPI_COMM_NULL: the binding is not within one NUMA node\n"
            "remedy: launch with mpiexec --bind-to numa or srun --cpu-bind=ldoms\n"
            "└─ node node0\n"
            "   └─ rank 1  CPUs 3-4\n",
        )

    def test_an_unknown_hint_gives_nodes_and_a_suggestion(self):
        for typed, meant in [("Core", "core"), ("sockte", "socket"), ("l3", "l3cache"), ("switch_level", "switch_level:1")]:
            result = self.colltool("topo-split", "--hint", typed, *MACHINE, "--hosts", "a,b", "--ranks", 4, "--json")
            self.assertEqual(json.loads(result.stdout)["groups"], [[0, 1], [2, 3]])
            self.assertRegex(result.stderr, f"warning: unknown hint '{typed}'.*did you mean '{meant}'")

    def drawn_texts(self, *options):
        self.colltool("topo-split", *options, "--svg", self.folder / "out.svg")
        elements = list(xml.parse(self.folder / "out.svg").iter())
        self.assertEqual({element.tag.split("}")[1] for element in elements}, {"svg", "title", "rect", "text"})
        return {element.text: before.get("fill") for before, element in zip(elements, elements[1:])}

    def test_svg_colours_ranks_by_group(self):
        fills = self.drawn_texts(*MACHINE, "--cpus", "0;2;4;3-4")
        self.assertEqual(fills["rank 0"], fills["rank 1"])
        self.assertEqual(len({fills["rank 0"], fills["rank 2"], fills["rank 3"]}), 3)

    def test_names_from_files_stay_text(self):
        machine = self.write("m.xml", DEVICES.read_text().replace("eno1", "&lt;script&gt;&amp;"))
        self.assertIn("<script>&", self.drawn_texts("--input", machine))
        network = self.write("t.conf", b"SwitchName=</text><a>\xff Nodes=<b>&\n")
        texts = self.drawn_texts("--network", network, "--hint", "switch_level:1")
        self.assertLessEqual({"<b>&", "group 0: under </text><a>\ufffd"}, set(texts))

    def test_files_as_editors_save_them(self):
        for option, path, hint in [("--input", DEVICES, "gpu"), ("--network", TREE, "switch_level:1"), ("--network", YAML, "switch_level:1")]:
            clean = self.colltool_json("topo-split", option, path, "--hint", hint)
            for encoding in ("utf-8-sig", "utf-16"):
                saved = self.write("saved", ("\n" + path.read_text()).replace("\n", "\r\n").encode(encoding))
                self.assertEqual(self.colltool_json("topo-split", option, saved, "--hint", hint), clean)


class BadInput(harness.Case):
    def refuses(self, message, *options, status=1, **how):
        result = self.colltool("topo-split", *options, status=status, **how)
        self.assertRegex(result.stderr, message)
        self.assertEqual(result.stdout, "")

    def test_machines(self):
        text = DEVICES.read_text()
        self.refuses("cannot read 'gone.xml'", "--input", "gone.xml")
        self.refuses("cannot read 'gone'", "--input", "gone")
        self.refuses("Is a directory", "--input", self.folder)
        self.refuses("--input is empty", "--input", "", status=2)
        self.refuses("HWLOC_XMLFILE: cannot read 'gone.xml'", env={"HWLOC_XMLFILE": "gone.xml"})
        self.refuses("not hwloc XML", "--input", self.write("empty.xml", ""))
        self.refuses("cut short", "--input", self.write("cut.xml", text[:900]))
        self.refuses("hwloc refuses", "--input", self.write("odd.xml", text.replace('"Core"', '"Kern"')))
        newer = self.write("new.xml", text.replace('version="2.0"', 'version="9.0"'))
        self.refuses("new.xml' is in XML format 9, too new.*lstopo .*--export-xml-flags v2", "--input", newer)
        self.refuses("neither a file nor a synthetic machine", "--input", "pack:2 cire:2")
        edited = self.write("edited.xml", text.replace(' complete_cpuset="0xf"', "", 1))
        self.refuses("edited.xml:5: this object needs complete_cpuset", "--input", edited)
        self.refuses("nor a synthetic machine", "--input", "memcache:2 pu:2")
        self.refuses("CPU numbers above the limit", "--input", "pu:2(indexes=0,70000)")
        self.refuses("limit of 8192 CPUs", "--input", "pack:1000 core:1000 pu:1000")

    def test_cpus(self):
        self.refuses("rank 1: 'x' is no CPU number", *MACHINE, "--cpus", "0;x")
        self.refuses("rank 1: the CPU list is empty", *MACHINE, "--cpus", "0;;1")
        self.refuses("rank 0: '-1' is no CPU number", *MACHINE, "--cpus=-1")
        self.refuses("rank 0: the range '3-1' runs backwards", *MACHINE, "--cpus", "3-1")
        self.refuses("rank 2: the machine has no CPU 8-9; it has 0-7", *MACHINE, "--cpus", "0;1;6-9")
        self.refuses("above the limit", *MACHINE, "--cpus", "0-99999999999")
        self.refuses("lists 2 ranks, but the rank count is 1", *MACHINE, "--cpus", "0;1", "--ranks", 1, status=2)

    def test_policies(self):
        self.refuses("did you mean 'core'", *MACHINE, "--bind-to", "cores", status=2)
        self.refuses("from 1 to 4", *MACHINE, "--bind-to", "core:5", status=2)
        self.refuses("does not fit in one numa", *MACHINE, "--bind-to", "core:3", "--map-by", "numa", status=2)
        self.refuses("the machine has no l3cache", *MACHINE, "--bind-to", "l3cache")
        self.refuses("--ranks N previews", "-n", 2, "--map-by", "numa", status=2)

    def test_networks(self):
        self.refuses("--hosts: hostlist .* character 2", "--hosts", "n[1-")
        for hosts, word in [("a:2,b:2", "a:2"), ("a slots=4", "slots=4"), ("./hosts", "./hosts")]:
            self.refuses(f"--hosts: '{word}' is no host name", "--hosts", hosts)
        self.refuses("limit of 1048576 names", "--hosts", "n[1-999999999]")
        self.refuses("cannot read 'gone.conf'", "--network", "gone.conf")
        self.refuses("loop.conf:2: .* cycle", "--network", self.write("loop.conf", "#\nSwitchName=a Switches=a"))
        result = self.colltool("topo-split", "--hint", "switch_level:1", "--network", TREE, "--hosts", "n01,n9")
        self.assertRegex(result.stderr, "warning: host 'n9' is under no switch in .*tree.conf")

    def test_an_svg_that_cannot_be_written(self):
        self.refuses("cannot write", *MACHINE, "--svg", self.folder / "none" / "out.svg")
