"""Collectives across nodes, which are faked on one machine."""

import os
import re

import harness
from mpi_case import COLLECTIVES, PLAIN, MpiCase, settings
from toolchain import outside_prefix

P2P_BETWEEN_NODES = "collective: all, level: inter_node, component: p2p"
HIERARCHICAL = "barrier bcast reduce allreduce gather scatter allgather".split()
CASES = "bytes=24 rounds=2 drawn bytes=20004 drawn operand_order"


class Nodes(MpiCase):
    def force_each(self, component, parameters, at_once=1):
        """One launch takes one algorithm of every collective, in blocks, round-robin and unevenly.

        Two at once share it: one gets the communicators of six ranks, and the other that of five."""
        offered = self.algorithms(component)
        for turn, first in enumerate(range(0, max(map(len, offered.values())), at_once)):
            chosen = {c: entries[first : first + at_once] for c, entries in offered.items() if first < len(entries)}
            by_size = {(c, n): entries[at] for c, entries in chosen.items() for n, at in ((6, 0), (5, -1))}
            rules = [P2P_BETWEEN_NODES]
            for (collective, ranks), entry in by_size.items():
                values = {p["name"]: parameters[p["name"]] for p in entry["parameters"] if p["name"] in parameters}
                choice = f"component: {component}, algorithm: {entry['name']}, parameters: {values}"
                rules.append(f"collective: {collective}, ranks: {ranks}, {choice}")
            words = f"only={','.join(chosen)} bytes=20004 roots {CASES}"
            words += f" comm=0,3,1,4,2,5 {CASES} comm=3,0,1,4,2 {CASES} comm=world"
            words += " same_bits" if "allreduce" in chosen else ""
            # The fallback for operations that do not commute, since the host crashes on negative extents.
            env = settings(**{f"{c}_dynamic_global_communicator_module": "p2p" for c in chosen})
            env.update(harness.fake_nodes(2 + turn % 2, blocks=turn % 4 < 2))
            with self.subTest(turn=turn):
                result = self.served(6, words, rules=rules, env=env)
                for row in result.calls:
                    if row["ranks"] > 1 and not re.search("commutative|may round", row["reason"]):
                        entry = by_size[row["collective"], row["ranks"]]
                        self.assertEqual((row["component"], row["algorithm"]), (component, entry["name"]), row)
                ran = {(row["collective"], row["algorithm"], row["ranks"]) for row in result.calls}
                self.assertLessEqual({(c, entry["name"], n) for (c, n), entry in by_size.items()}, ran)

    def test_each_p2p_algorithm(self):
        self.force_each("p2p", {"radix": 3, "segment": 4096, "window": 2}, at_once=2)

    def test_each_hier_algorithm(self):
        self.force_each("hier", {"segment": 4096, "window": 2, "chunks": 3})

    def test_same_bits_for_every_radix(self):
        for name, radix in (("recursive_doubling", 2), ("recursive_doubling", 4), ("knomial", 2), ("knomial", 4)):
            with self.subTest(name, radix=radix):
                rule = f"collective: allreduce, component: p2p, algorithm: {name}, parameters: {{radix: {radix}}}"
                result = self.served(4, "same_bits", rules=[rule])
                self.assertEqual({row["algorithm"] for row in result.calls}, {name})

    def test_defaults(self):
        words = "bytes=8192 once only=bcast,reduce,allreduce bytes=8196 once bytes=160 operand_order"
        result = self.served(4, words, env=harness.fake_nodes(2))
        self.assertEqual({row["collective"] for row in result.calls}, set(COLLECTIVES))
        for row in result.calls:
            is_short = row["collective"] in HIERARCHICAL[:4] and row["max_bytes"] <= 8192
            self.assertEqual(row["component"], "hier" if is_short else "native", row)

    def test_defaults_at_every_root(self):
        """A rank alone on its node hands its in-place reduce down to the level between nodes."""
        words = "only=bcast,reduce,allreduce bytes=1000 roots comm=0,1,2 roots"
        for rules in ([], ["collective: all, level: inter_node, component: native"]):
            result = self.served(4, words, rules=rules, env=harness.fake_nodes(2))
            self.assertEqual({row["component"] for row in result.calls if row["ranks"] > 1}, {"hier"})

    def test_defaults_for_blocks(self):
        words = "only=allgather,allgatherv,alltoall,reduce_scatter,reduce_scatter_block bytes=8 once"
        result = self.served(6, words, env=harness.fake_nodes(3, blocks=False))
        self.assertEqual({row["collective"] for row in result.calls if row["component"] == "hier"}, {"alltoall"})

    def test_defaults_with_one_rank_on_each_node(self):
        self.assert_served(self.served(2, "once", env=harness.fake_nodes(2)), "native")

    def test_in_place_over_three_levels(self):
        """Ignored arguments are garbage in every trial."""
        rules = [P2P_BETWEEN_NODES, f"collective: [{', '.join(HIERARCHICAL)}], component: hier"]
        rules.append("collective: all, component: p2p")
        env = {**harness.fake_nodes(2, blocks=False), **settings(levels="core")}
        first, *_, last = sorted(os.sched_getaffinity(0))[:2] * 2
        pin = f'exec taskset -c $((${{PMI_RANK:-$PMIX_RANK}} / 2 % 2 ? {first} : {last})) "$@"'
        text = "version: 1\nrules:\n" + "".join(f"  - {{{rule}}}\n" for rule in rules)
        words = ["sh", "-c", pin, "sh", PLAIN, "bytes=20004", "roots", "operand_order"]
        result = self.preloaded(8, words, ["--rules", self.write("rules.yaml", text)], env=env)
        self.check_passed(result, "roots operand_order")
        self.assertEqual(result.stderr, "")
        self.assert_served(result, "hier", HIERARCHICAL)

    def test_uneven_blocks_on_shuffled_ranks(self):
        """Nodes of four and four ranks, then of three and five."""
        words = "only=gather,scatter,gatherv,scatterv bytes=400 comm=6,1,0,8,3,5,7,2 roots comm=9,1,5,0,8,7,2,6 roots"
        rules = [P2P_BETWEEN_NODES, "collective: [gather, scatter], component: hier", "collective: all, component: p2p"]
        result = self.served(10, words, rules=rules, env=harness.fake_nodes(2))
        result.calls = [row for row in result.calls if row["ranks"] == 8]
        self.assert_served(result, "hier", ["gather", "scatter"])
        self.assert_served(result, "p2p", ["gatherv", "scatterv"])

    @harness.needs_mpich
    def test_over_tcp(self):
        """MPICH 4.0 can hang in finalize on TCP."""
        prefix = outside_prefix("TEST_MPICH5", "mpich=5")
        env = {"LD_PRELOAD": prefix / "lib" / "libmpi.so.12", "MPIR_CVAR_CH4_NETMOD": "ofi", "FI_PROVIDER": "tcp"}
        env.update(harness.fake_nodes(2), FI_TCP_IFACE="lo")
        rules = [P2P_BETWEEN_NODES, f"collective: [{', '.join(HIERARCHICAL)}], component: hier"]
        result = self.served(4, "roots most=65536 sizes", rules=[*rules, "collective: all, component: p2p"], env=env)
        self.assert_served(result, "hier", HIERARCHICAL)
        self.assert_served(result, "p2p", set(COLLECTIVES) - set(HIERARCHICAL))

    @harness.slow
    def test_above_two_gibibytes(self):
        for component in ("shm", "p2p"):
            with self.subTest(component):
                result = self.served(2, "huge", rules=[f"collective: all, component: {component}"], timeout=280)
                self.assert_served(result, component, ["bcast", "allreduce"])
                self.assertTrue(all(row["min_bytes"] > 1 << 31 for row in result.calls))
