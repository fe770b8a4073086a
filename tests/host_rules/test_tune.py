"""tune --host-rules on the MPI under test, which then runs with the files that it got.

A shim decides the winners. To see that the library takes a rule, the rule's algorithm is swapped for one that cannot
work: then just the tuned calls must fail.
"""

import json
import re
import shlex
import unittest
from pathlib import Path

import harness
import library

if harness.IS_OPEN_MPI:
    FAVOURITES = {"allreduce": "nonoverlapping", "allgather": "ring"}
    VARIABLE, PREFIX = "coll_tuned_{}_algorithm", "OMPI_MCA_"
else:
    FAVOURITES = {"allreduce": "nb", "allgather": "ring"}
    VARIABLE, PREFIX = "MPIR_CVAR_{}_INTRA_ALGORITHM", ""
CALLS = harness.program("host_calls")
TUNED = ["allreduce:1024", "allreduce:4096", "allgather:1024", "allgather:4096"]
UNTUNED = ["allreduce:1016", "allreduce:4104", "allgather:1016", "allgather:4104"]


def variable(collective):
    return VARIABLE.format(collective if harness.IS_OPEN_MPI else collective.upper())


@unittest.skipIf(harness.IS_INTEL_MPI, "Intel MPI has files of another kind")
class HostRules(harness.Case):
    @classmethod
    def setUpClass(cls):
        # The library itself says which value a name has.
        env = {PREFIX + variable(collective): name for collective, name in FAVOURITES.items()}
        printed = harness.run([harness.MPIEXEC, "-n", 1, CALLS, *map(variable, FAVOURITES)], env=env, timeout=60).stdout
        cls.values = dict(zip(FAVOURITES, map(int, printed.split())))

    def setUp(self):
        super().setUp()
        self.output = self.folder / "it's tuned.rules"

    def tune(self, *words, env=None, **options):
        shim = {f"FAVOURITE_{name.upper()}": f"{variable(name)} {value}" for name, value in self.values.items()}
        env = {"LD_PRELOAD": harness.program("favourite.so"), **shim, **(env or {})}
        return self.colltool("tune", "-n", 2, "--host-rules", "-o", self.output, *words, env=env, **options)

    def tune_until(self, wanted, collective, *words, **options):
        """A busy machine may need more time, or upset a race."""
        for seconds in (1.5, 5, 15, 15):
            result = self.tune("-c", collective, "--bytes", "1K..4K", "--time", seconds, *words, **options)
            if re.search(wanted, result.stdout + result.stderr):
                return result
        self.fail(f"no '{wanted}' in {result.stdout}{result.stderr}")

    def outcomes(self, calls, env, ranks=2):
        result = harness.run([harness.MPIEXEC, "-n", ranks, CALLS, *calls], env=env, timeout=60)
        return re.findall(r"^\S+ (right|wrong|mixed)$", result.stdout, re.MULTILINE) if result.returncode == 0 else ["wrong"]

    def spoil(self):
        text = self.output.read_text()
        if harness.IS_OPEN_MPI:
            for collective, name in FAVOURITES.items():
                text, count = re.subn(rf"(\d+) {self.values[collective]}( \d+ \d+ +# .*: {name})\n", r"\1 99\2\n", text)
                self.assertEqual(count, 1, text)
        else:
            text = re.sub("MPIR_Allreduce_allcomm_nb|MPIR_Allgather_intra_ring", "MPIR_Bcast_intra_binomial", text)
        self.output.write_text(text)

    def test_the_library_runs_what_is_named_and_no_other_call_changes(self):
        for collective, name in FAVOURITES.items():
            printed = self.tune_until(rf"(?s) 1K +\w+ {name} .* 4K +\w+ {name} .* got 1 rule ", collective).stdout
        env = dict(shlex.split(line)[1].split("=", 1) for line in printed.splitlines() if line.startswith("  export "))
        self.assertIn(str(self.output), env.values())
        files = [value for value in env.values() if Path(value).is_file()]
        self.colltool("rules-check", "--strict", "--target", "ompi-5.0" if harness.IS_OPEN_MPI else library.target(), *files)
        if not harness.IS_OPEN_MPI:
            own, written = library.built_in_trees()["generic"], json.loads(self.output.read_text())
            self.assertEqual(list(written), list(own))
            changed = [key for key in own if json.dumps(own[key]) != json.dumps(written[key])]
            self.assertEqual(changed, ["collective=allreduce", "collective=allgather"])

        self.assertEqual(self.outcomes(TUNED + UNTUNED, env), ["right"] * 8)
        self.spoil()
        others = UNTUNED + ([] if harness.IS_OPEN_MPI else ["user_allreduce:1024"])
        self.assertEqual(self.outcomes(others, env), ["right"] * len(others))
        for call in TUNED[::3]:
            self.assertEqual(self.outcomes([call], env), ["wrong"], call)
        self.assertEqual(self.outcomes(TUNED[::3], env, ranks=3), ["right"] * 2)
        if not harness.IS_OPEN_MPI:
            self.assertEqual(self.outcomes(TUNED[::3], {**env, **harness.fake_nodes(2)}), ["right"] * 2)

    def test_an_algorithm_that_is_wrong_once_is_never_named(self):
        complaint = f"algorithm {FAVOURITES['allreduce']} gives a wrong result for allreduce 4K"
        result = self.tune_until(complaint, "allreduce", "--json", env={"FAVOURITE_LIES": 1})
        found = json.loads(result.stdout)
        self.assertEqual((found["rules"], {case["component"] for case in found["cases"]}), (0, {"native"}))
        self.assertIn(str(self.output), found["variables"].values())
        if not harness.IS_OPEN_MPI:
            self.assertEqual(json.dumps(json.loads(self.output.read_text())), json.dumps(library.built_in_trees()["generic"]))

    def test_faults_stop_it_before_it_measures(self):
        self.assertIn("only blocking calls", self.tune("-c", "ibcast", status=2).stderr)
        forced = {PREFIX + variable("allgather"): "ring"}
        self.assertIn("is set; unset it", self.tune("-c", "allgather", env=forced, status=1).stderr)
        self.output.write_text("version: 1\nrules: []\n")
        self.assertIn("name another", self.tune("--time", 1000, status=1).stderr)
        self.assertEqual(self.output.read_text(), "version: 1\nrules: []\n")


@unittest.skipUnless(harness.IS_INTEL_MPI, "needs an MPI without such files")
class OtherHost(harness.Case):
    def test_is_refused(self):
        result = self.colltool("tune", "-n", 2, "--host-rules", "-o", self.folder / "rules", status=1)
        self.assertIn("writes files for MPICH and Open MPI", result.stderr)
