"""Launches the conformance programs, and reads what served their calls."""

import json
import re

import harness

COLLECTIVES = """barrier bcast gather gatherv scatter scatterv allgather allgatherv alltoall alltoallv alltoallw
reduce allreduce scan exscan reduce_scatter_block reduce_scatter""".split()
NEIGHBORHOOD = [f"neighbor_{name}" for name in ("allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw")]
# By default a rank that is alone leaves its calls to the host.
ALONE_TOO = ["collective: all, component: shm"]
PLAIN = harness.program("conformance")
WITH_API = harness.program("conformance_api")


def settings(**values):
    return {f"COLLTOOL_{name.upper()}": value for name, value in values.items()}


def notices(result):
    return [line for line in result.stderr.splitlines() if line.startswith("colltool:")]


def figure(result, name):
    return int(re.search(rf"^{name} (\d+)$", result.stdout, re.MULTILINE)[1])


def components(result, *collectives):
    """What served these collectives, or all, on any rank."""
    found = {row["component"] for row in result.calls if not collectives or row["collective"] in collectives}
    assert found, f"the report has no call of {collectives or 'any collective'}"
    return found


class MpiCase(harness.Case):
    def check_passed(self, result, words):
        passed = re.findall(r"^passed (\w+)$", result.stdout, re.MULTILINE)
        self.assertEqual(passed, [word for word in words.split() if "=" not in word], result.stderr)
        return result

    def host(self, ranks, words, program=PLAIN, **options):
        """Runs the cases without the preload."""
        result = self.expect([harness.MPIEXEC, "-n", ranks, program, *words.split()], **options)
        return self.check_passed(result, words)

    def served(self, ranks, words, program=PLAIN, rules=(), **options):
        """Runs the cases under the preload. Each rule is the inside of a YAML map."""
        run_options = []
        if rules:
            text = "version: 1\nrules:\n" + "".join(f"  - {{{rule}}}\n" for rule in rules)
            run_options = ["--rules", self.write("rules.yaml", text)]
        return self.check_passed(self.preloaded(ranks, [program, *words.split()], run_options, **options), words)

    def unreported(self, ranks, words, program=PLAIN, **options):
        """Under the preload with no observer."""
        result = self.colltool("run", "-n", ranks, "--", program, *words.split(), **options)
        return self.check_passed(result, words)

    def mpi_version(self):
        self.served(1, "only=barrier once")
        return " ".join(json.loads((self.folder / "report.json").read_text())["mpi"].split())

    def assert_served(self, result, component, collectives=COLLECTIVES, name="{}"):
        """Every call of these collectives went to the component, and each was called."""
        self.assertTrue(collectives)
        for collective in map(name.format, collectives):
            rows = [row for row in result.calls if row["collective"] == collective]
            strays = [row for row in rows if row["component"] != component]
            self.assertEqual(components(result, collective), {component}, f"{collective}: {strays[:1]}")

    def algorithms(self, component):
        """The component's algorithms, by collective, without those that need a topology."""
        (offer,) = [entry for entry in self.colltool_json("plugins")["components"] if entry["name"] == component]
        found = {}
        for algorithm in offer["algorithms"]:
            if algorithm["collective"] in COLLECTIVES:
                found.setdefault(algorithm["collective"], []).append(algorithm)
        return found
