"""Every CPU-side hint, on seeded random bindings, against the instances that hwloc-calc reports."""

import random
import re
import shutil
import unittest
from pathlib import Path

import harness

SYNTHETIC = [
    "pack:2 die:2 [numa] l3:2 l2:2 l1d:1 l1i:1 core:1 pu:2",
    "pack:2 l5:1 l4:2 l3i:1 l3:1 group:2 [numa] [numa] l2i:1 l2:2 l1:1 core:2 pu:2(indexes=2*32:1*2)",
    "numa:3 pack:2 core:3 pu:1",
    str(Path(__file__).parent / "data" / "devices.xml"),
]
TYPES = ["machine", "package", "die", "group", "numa", "core", "pu", "l1icache", "l2icache", "l3icache"]
TYPES += [f"l{level}cache" for level in range(1, 6)]
SPELLINGS = {"socket": "package", "hwthread": "pu", "numanode": "numa"}
SPELLINGS.update({f"l{level}{kind}cache": f"l{level}cache" for level in range(1, 6) for kind in "du"})
for name in "Machine Package Die Group Core PU L1Cache L2Cache L3Cache L4Cache L5Cache L1iCache".split():
    SPELLINGS[f"hwloc://{name}"] = name.lower()
SPELLINGS["hwloc://NUMANode"] = "numa"


@unittest.skipUnless(shutil.which("hwloc-calc"), "needs hwloc-calc")
class AgainstHwlocCalc(harness.Case):
    def calc(self, machine, locations, *options):
        """The CPUs of each location, leaving out those that the machine lacks."""
        words = ["hwloc-calc", "-i", machine, "--disallowed", *options, "-q", "--taskset"]
        output = self.expect(words, stdin="\n".join(locations) + "\n").stdout
        return [int(mask, 16) for mask in re.findall(r"^0x[0-9a-f]+$", output, re.MULTILINE)]

    def instances(self, machine):
        """For each type, the CPU masks of its instances."""
        (everything,) = self.calc(machine, ["all"])
        most = bin(everything).count("1")
        masks = self.calc(machine, [f"{name}:{index}" for name in TYPES for index in range(most)])
        self.assertEqual(len(masks), len(TYPES) * most)
        found = {name: set(masks[i * most : (i + 1) * most]) - {0} for i, name in enumerate(TYPES)}
        found["cpukind"] = {self.calc(machine, ["all"], "--cpukind", kind)[0] for kind in range(3)} - {0}
        return found

    def check(self, machine, hints):
        instances = self.instances(machine)
        chance = random.Random(Path(machine).name)
        threads = sorted(instances["pu"])
        bindings = [chance.choice(threads) for _ in range(30)]
        for masks in filter(None, instances.values()):
            for _ in range(6):
                whole = chance.choice(sorted(masks))
                inside = [thread for thread in threads if thread & whole]
                bindings += [whole, chance.choice(inside) | chance.choice(inside), whole | chance.choice(threads)]
        cpus = ";".join(",".join(str(cpu) for cpu in range(b.bit_length()) if b >> cpu & 1) for b in bindings)
        for hint, name in hints.items():
            groups, null = {}, []
            for rank, binding in enumerate(bindings):
                around = [mask for mask in instances[name] if binding & mask == binding]
                (groups.setdefault(min(around), []) if around else null).append(rank)
            with self.subTest(machine=machine, hint=hint):
                result = self.colltool_json("topo-split", "--input", machine, "--hint", hint, "--cpus", cpus)
                self.assertEqual(result["groups"], list(groups.values()))
                self.assertEqual([entry["rank"] for entry in result["null"]], null)
        return {name for name, masks in instances.items() if len(masks) > 1}

    def test_synthetic_machines(self):
        hints = {name: name for name in [*TYPES, "cpukind"]}
        divided = set().union(*(self.check(machine, hints) for machine in SYNTHETIC))
        self.assertEqual(divided, set(hints) - {"machine"})

    def test_other_spellings(self):
        for machine in SYNTHETIC[:2]:
            self.check(machine, SPELLINGS)

    @unittest.skipUnless(harness.outside_data("topologies"), "needs TEST_DATA")
    def test_real_machines(self):
        machines = sorted(harness.outside_data("topologies").glob("*.xml"))
        self.assertTrue(machines)
        for machine in machines:
            self.check(str(machine), {name: name for name in [*TYPES, "cpukind"]})
