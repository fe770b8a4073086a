"""rules-check and rules-dump on MPICH's selection files: the library's own trees, and slips in a small one."""

import json
import re
import unittest

import harness
import library

COLLECTIVES = """allgather allgatherv allreduce alltoall alltoallv alltoallw barrier bcast exscan gather gatherv reduce
    reduce_scatter reduce_scatter_block scan scatter scatterv neighbor_allgather neighbor_allgatherv neighbor_alltoall
    neighbor_alltoallv neighbor_alltoallw""".split()
TREES = library.built_in_trees()
needs_trees = unittest.skipUnless(TREES, "needs MPICH's own trees")


def leaf(name, *parameters):
    return {f"algorithm=MPIR_{name}": {parameter: {} for parameter in parameters}}


NB = leaf("Bcast_allcomm_nb")
BINOMIAL = leaf("Bcast_intra_binomial")


def intra(collective, branch):
    return {"comm_type=intra": branch, "comm_type=inter": leaf(f"{collective.capitalize()}_allcomm_nb")}


# The collective, its branch, and the diagnostics for 4.0 and, if they differ, for 5.0: code and the key at fault.
SLIPS = [
    ("bcast", {"avg_msg_sise<=8": NB, "comm_size=any": NB}, "error unknown-key avg_msg_sise<=8"),
    ("bcast", {"avg_msg_size>8": NB, "comm_size=any": NB}, "error unknown-key avg_msg_size>8"),
    ("bcast", {"count<8": NB, "count=any": NB}, "error unknown-key count<8"),
    ("bcast", {"avg_msg_size<8": NB, "any": NB}, "error unknown-key any", ""),
    ("bcast", {"comm_avg_ppn<=2": NB, "comm_avg_ppn=any": NB}, "error unknown-key comm_avg_ppn=any", ""),
    ("bcast", {"comm_avg_ppn<2": NB, "comm_size=any": NB}, "error unknown-key comm_avg_ppn<2", ""),
    ("bcast", {"avg_msg_size<8": NB}, "error missing-key avg_msg_size<8"),
    ("bcast", {"comm_size=pow2": NB}, "error missing-key comm_size=pow2"),
    ("bcast", {"count=any": NB, "comm_hierarchy=parent": NB}, "error misplaced-key count=any"),
    ("bcast", {"is_multi_threaded=no": NB}, "error missing-key is_multi_threaded=no"),
    ("bcast", {"comm_type=intra": BINOMIAL}, "warning missing-key comm_type=intra"),
    ("bcast", {"comm_size<=4": {}, "count=any": NB}, "error missing-key comm_size<=4"),
    ("bcast", {"count<=4": NB, **NB}, "error misplaced-key algorithm=MPIR_Bcast_allcomm_nb"),
    ("bcast", {"algorithm": "MPIR_Bcast_allcomm_nb"}, "error bad-value MPIR_Bcast_allcomm_nb"),
    ("bcast", {"avg_msg_size<8k": NB, "count=any": NB}, "warning unit-suffix avg_msg_size<8k"),
    ("bcast", {"avg_msg_size<=4294967296": NB, "count=any": NB}, "warning overflow avg_msg_size<=4294967296"),
    ("bcast", {"avg_msg_size<=x": NB, "count=any": NB}, "warning bad-value avg_msg_size<=x"),
    ("bcast", {"avg_msg_size<=64": NB, "avg_msg_size<8": NB, "count=any": NB}, "warning dead-rule avg_msg_size<8"),
    ("bcast", {"comm_size<=2": {"comm_size=pow2": NB, "comm_hierarchy=parent": NB}, "count=any": NB}, "warning dead-rule comm_hierarchy=parent"),
    ("bcast", {"avg_msg_size<=8": NB, "comm_size<4": NB, "count=any": NB}, "note size-meaning comm_size<4"),
    ("bcast", {"avg_msg_size <= 8": NB, " count = any": NB}, ""),
    ("bcast", leaf("Bcast_intra_binomal"), "error unknown-algorithm algorithm=MPIR_Bcast_intra_binomal"),
    ("bcast", leaf("Reduce_allcomm_nb"), "error cannot-serve algorithm=MPIR_Reduce_allcomm_nb"),
    ("bcast", {"composition=MPIDI_Bcast_intra_composition_gamma": {}}, "error cannot-serve composition=MPIDI_Bcast_intra_composition_gamma"),
    ("bcast", BINOMIAL, "warning precondition algorithm=MPIR_Bcast_intra_binomial"),
    ("bcast", intra("bcast", leaf("Bcast_intra_smp")), "error precondition algorithm=MPIR_Bcast_intra_smp"),
    ("bcast", intra("bcast", leaf("Bcast_intra_binomial", "k=2")), "warning unknown-parameter k=2"),
    ("bcast", intra("bcast", leaf("Bcast_intra_tree", "k=2", "tree_type=kary")), "error unknown-algorithm algorithm=MPIR_Bcast_intra_tree", "error missing-key algorithm=MPIR_Bcast_intra_tree"),
    ("bcast", intra("bcast", leaf("Bcast_intra_tree", "k=2", "tree_type=knomial", "is_non_blocking=1")), "error unknown-algorithm algorithm=MPIR_Bcast_intra_tree", "warning bad-value tree_type=knomial"),
    ("barrier", intra("barrier", leaf("Barrier_intra_dissemination")), "", "error unknown-algorithm algorithm=MPIR_Barrier_intra_dissemination"),
    ("barrier", intra("barrier", leaf("Barrier_intra_recexch", "k=1")), "error unknown-algorithm algorithm=MPIR_Barrier_intra_recexch", "error bad-value k=1"),
    ("allgather", {"avg_msg_size<8": leaf("Allgather_allcomm_nb"), "count=any": leaf("Allgather_allcomm_nb")}, "error undefined-quantity avg_msg_size<8"),
    ("allgather", intra("allgather", leaf("Allgather_intra_recursive_doubling")), "error precondition algorithm=MPIR_Allgather_intra_recursive_doubling"),
    ("allgather", intra("allgather", {"comm_size<=2": leaf("Allgather_intra_recursive_doubling"), "count=any": leaf("Allgather_intra_ring")}), ""),
    ("allreduce", intra("allreduce", {"is_op_built_in=yes": leaf("Allreduce_intra_reduce_scatter_allgather"), "count=any": leaf("Allreduce_allcomm_nb")}), "error precondition algorithm=MPIR_Allreduce_intra_reduce_scatter_allgather"),
    ("alltoall", intra("alltoall", leaf("Alltoall_intra_pairwise")), "error precondition algorithm=MPIR_Alltoall_intra_pairwise"),
    ("alltoall", {"avg_msg_size<=8": leaf("Alltoall_allcomm_nb"), "count=any": leaf("Alltoall_allcomm_nb")}, "warning size-meaning avg_msg_size<=8"),
    ("gather", {"total_msg_size<=8": leaf("Gather_allcomm_nb"), "count=any": leaf("Gather_allcomm_nb")}, "warning size-meaning total_msg_size<=8"),
]


def filler():
    """A whole tree for both releases."""
    tree = {f"collective={name}": leaf(f"{name.capitalize()}_allcomm_nb") for name in COLLECTIVES}
    pairs = {
        "allgather": "ring local_gather_remote_bcast",
        "allgatherv": "ring remote_gather_local_bcast",
        "allreduce": "recursive_doubling remote_reduce_local_bcast",
        "alltoall": "pairwise pairwise_exchange",
        "alltoallv": "blocked pairwise_exchange",
        "alltoallw": "blocked pairwise_exchange",
        "barrier": "recursive_doubling bcast",
        "bcast": "binomial flat",
        "gather": "binomial long",
        "reduce": "binomial local_reduce_remote_send",
        "reduce_scatter": "recursive_doubling remote_reduce_local_scatterv",
        "reduce_scatter_block": "recursive_doubling remote_reduce_local_scatterv",
        "scatter": "binomial linear",
    }
    for name in COLLECTIVES:
        branch = leaf(f"I{name}_intra_sched_recursive_doubling" if name.endswith("scan") else f"I{name}_allcomm_sched_linear")
        if name in pairs:
            within, between = pairs[name].split()
            branch = leaf(f"I{name}_intra_sched_{within}")
            if name.startswith("alltoall"):
                branch = {"is_sendbuf_inplace=no": branch, "is_sendbuf_inplace=yes": leaf(f"I{name}_intra_sched_inplace")}
            branch = {"comm_type=intra": branch, "comm_type=inter": leaf(f"I{name}_inter_sched_{between}")}
        tree[f"collective=i{name}"] = branch
    return tree


@harness.needs_mpich
class MpichFiles(harness.Case):
    def save(self, tree, name="tree.json"):
        return self.write(name, json.dumps(tree, indent=1))

    def check(self, *words):
        result = harness.run([harness.COLLTOOL, "rules-check", "--json", *words])
        files = json.loads(result.stdout)["files"]
        self.assertEqual(result.returncode, 0 if all(file["valid"] for file in files) else 1)
        return files

    def codes(self, text, *words):
        (file,) = self.check(*words, self.write("text.json", text))
        return [f"{found['severity']} {found['code']}" for found in file["diagnostics"]]

    def test_each_slip_is_found_at_its_key(self):
        paths = [self.save({**filler(), f"collective={slip[0]}": slip[1]}, f"{i}.json") for i, slip in enumerate(SLIPS)]
        for target, column in (("mpich-4.0", 2), ("mpich-5.0", -1)):
            for slip, path, file in zip(SLIPS, paths, self.check("--target", target, *paths)):
                with self.subTest(target=target, slip=slip):
                    lines = path.read_text().splitlines()
                    seen = [
                        " ".join((found["severity"], found["code"], lines[found["line"] - 1][found["column"] :].split('"')[0]))
                        for found in file["diagnostics"]
                    ]
                    self.assertEqual(", ".join(seen), slip[column])
                    self.assertTrue(all(found["remedy"] for found in file["diagnostics"]))

    def test_faults_of_the_whole_file(self):
        whole = json.dumps(filler())
        for text, expected in [
            ("/* a */ // b\n" + whole[:-1] + ",}", []),
            ("\ufeff" + whole, ["error encoding"]),
            (whole.encode("utf-16"), ["error encoding"]),
            (whole[:-1], ["error syntax"]),
            ("", ["error empty"]),
            ("# note\n" + whole, ["error syntax"]),
            (whole[:-1] + ', "collective=bcast": ' + json.dumps(NB) + "}", ["warning repeated-key"]),
            (whole[:-1] + ', "comm_size=any": ' + json.dumps(NB) + "}", ["error misplaced-key"]),
            (whole.replace("collective=scan", "collective=Scan"), ["error unknown-collective", "error missing-collective"]),
            (json.dumps(NB), ["error misplaced-key"]),
            ('{"comm_size=any": ' * 40 + whole + "}" * 40, ["error limit"]),
            ("version: 1\nrules: []\n", ["error wrong-format"]),
        ]:
            with self.subTest(text=text[:40]):
                self.assertEqual(self.codes(text, "--target", "mpich-5.0"), expected)
        for name, remedy in [("binomal", "did you mean 'MPIR_Bcast_intra_binomial'"), ("foo", "write one of: MPIR_Bcast_intra_smp, MPIR_Bcast_intra_binomial, ")]:
            path = self.save({**filler(), "collective=bcast": leaf(f"Bcast_intra_{name}")})
            self.assertIn(remedy, self.colltool("rules-check", path, status=1).stderr)
        self.assertEqual(self.codes("{}", "--format", "mpich-json"), ["error empty"])
        self.assertEqual(self.codes(whole, "--target", "ompi-6"), ["error wrong-format"])
        stderr = self.colltool("rules-check", self.save({"collective=bcast": NB}), status=1).stderr
        self.assertRegex(stderr, "has nothing for allgather, .*barrier, exscan, .*ineighbor_alltoallw")

    def test_without_a_target_the_release_that_fits_gives_the_verdict(self):
        self.assertIn("valid mpich-json rules for MPICH 4.0 and MPICH 5.0", self.colltool("rules-check", "--strict", self.save(filler())).stdout)
        (file,) = self.check(self.save({**filler(), "collective=barrier": intra("barrier", leaf("Barrier_intra_dissemination"))}))
        self.assertEqual((file["valid"], file["targets"]), (True, ["mpich-4.0"]))
        self.assertIn("MPICH 5.0 would fail", file["diagnostics"][-1]["message"])

    def test_no_job_obeys_one_and_none_converts(self):
        path = self.save(filler())
        self.assertIn("does not obey", self.colltool("rules-dump", "--mca", "use_dynamic_file_rules", 1, "--mca", "dynamic_rules_filename", path, status=1).stderr)
        self.assertIn("no other format", self.colltool("rules-dump", path, "--to", "yaml", status=1).stderr)

    def test_dump_and_explain(self):
        small = {"avg_msg_size<8192": BINOMIAL, "comm_size<4": leaf("Bcast_intra_scatter_ring_allgather"), "count=any": NB}
        path = self.save({**filler(), "collective=bcast": intra("bcast", small)})
        self.assertRegex(self.colltool("rules-dump", path).stdout, r"scatter_ring_allgather +intracommunicator, ranks 1..4, size 8K..\n")
        rules = self.colltool_json("rules-dump", path)["sources"][0]["rules"]
        self.assertEqual(len(rules), path.read_text().count("algorithm="))

        def explained(collective, ranks, size):
            found = self.colltool_json("rules-dump", path, "--explain", "--coll", collective, "--ranks", ranks, "--bytes", size)
            self.assertIn(found["algorithm"], path.read_text().splitlines()[found["line"] - 1])
            return [found["algorithm"], *(f"{other['algorithm']} if {other['conditions']}" for other in found["others"])]

        self.assertEqual(explained("bcast", 4, 8191), ["MPIR_Bcast_intra_binomial"])
        self.assertEqual(explained("bcast", 4, "8K"), ["MPIR_Bcast_intra_scatter_ring_allgather"])
        self.assertEqual(explained("bcast", 5, "8K"), ["MPIR_Bcast_allcomm_nb"])
        self.assertEqual(explained("ialltoall", 5, 8), ["MPIR_Ialltoall_intra_sched_pairwise", "MPIR_Ialltoall_intra_sched_inplace if ['in place']"])

    @needs_trees
    def test_the_librarys_own_trees_pass(self):
        self.assertEqual(set(TREES), {"generic", "ch4", "posix"})
        self.colltool("rules-check", "--strict", "--target", library.target(), *(self.save(tree, layer) for layer, tree in TREES.items()))

    @needs_trees
    def test_all_names_of_the_library_are_known(self):
        names = [name.decode() for name in re.findall(rb"\0((?:algorithm|composition)=MPI\w+)(?=\0)", library.image())]
        self.assertGreater(len(names), 200)
        tree = {"collective=bcast": {f"comm_size<={i}": {name: {}} for i, name in enumerate(names)}}
        files = self.check("--target", library.target(), self.save(tree))
        self.assertEqual([found for found in files[0]["diagnostics"] if found["code"] == "unknown-algorithm"], [])
