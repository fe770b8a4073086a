"""Compares `--target` with real Open MPI on seeded HAN files, generated and then damaged.

Debian's 4.1 (libopenmpi3) is used if it is installed. TEST_SLOW=1 runs 300 files instead of 24, and adds the
5.0 whose prefix TEST_OMPI5 names, such as a conda-forge environment with openmpi=5.0.
"""

import glob
import json
import random
import re
import sys
import unittest

import harness
from toolchain import outside_prefix

DEBIAN = next(iter(glob.glob("/usr/lib/*/libmpi.so.40.30.*")), None)

COLLECTIVES = """allgather allgatherv allreduce alltoall alltoallv alltoallw barrier bcast exscan gather gatherv reduce
    reduce_scatter reduce_scatter_block scan scatter scatterv""".split()
LEVELS = ["intra_node", "inter_node", "global_communicator"]
COMPONENTS = ["self", "basic", "libnbc", "tuned", "sm", "adapt", "han", "han", "han"]
ODDITIES = """010 08 0x2 0x10 8k +1 -1 -x --1 0 1 2 3 22 4294967298 4294967296 xhc HAN han# han@simple @simple @2 @9 @
    @default @bogus [ ] [1,2] [] , = //v2 allgathervx inter_node bcast tuned #note \ufeff""".split()
STARTS_MPI = "import ctypes, os, sys; ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL).MPI_Init(None, None); os._exit(0)"
DUMPED = re.compile(
    r"collective (\d+) \(\w+\) topology level (\d) .* configuration size (-?\d+) mess?age size (-?\d+)"
    r" -> collective component \d+ \((\w+)\)"
)


def generate(rng):
    """The lines of a well-formed file, each a list of tokens."""

    def keys(first, pool):
        later = [rng.choice(pool) for _ in range(rng.randrange(3))]
        return [first, *(later if rng.random() < 0.3 else sorted(later))]

    named_levels = rng.random() < 0.15
    lines = [[rng.randint(1, 3)]]
    for _ in range(lines[0][0]):
        collective = rng.choice([0, 2, 7, 9, 11, 15] * 4 + [1, 3, 6, 14, 19])
        levels = rng.choices(range(3), k=rng.randint(1, 2))
        lines += [[COLLECTIVES[collective] if collective < 17 and rng.random() < 0.5 else collective], [len(levels)]]
        for level in levels:
            sizes = keys(1, [2, 4, 16, 64])
            lines += [[LEVELS[level] if named_levels else level], [len(sizes)]]
            for size in sizes:
                messages = keys(rng.choice([0, 0, 0, 1]), [8, 512, 65536, 2**31, 2**32 + 5])
                lines += [[size], [len(messages)]]
                for message in messages:
                    lines.append([message, rng.choice(COMPONENTS)])
                    if rng.random() < 0.1:
                        lines[-1].append(rng.choice(["@simple", "@ intra", "@default", "[ 64 128 ]"]))
    return [[str(token) for token in line] for line in lines]


def damage(rng, lines):
    line = rng.choice([line for line in lines if line])
    at = rng.randrange(len(line))
    kind = rng.randrange(6)
    if kind == 0:
        del line[at]
    elif kind == 1:
        line[at] = rng.choice(ODDITIES)
    elif kind == 2:
        line.insert(at + rng.randrange(2), rng.choice(ODDITIES))
    elif kind == 3 and line[at].isdigit():
        line[at] = str(int(line[at]) + rng.choice([-1, 1]))
    elif kind == 4:
        del lines[rng.randrange(len(lines) // 2 + 1, len(lines) + 1) :]
    else:
        line[at] = rng.choice(["0", "+", "x", ""]) + line[at] + rng.choice(["", "", "k", ",", "#"])


def sample(seed):
    rng = random.Random(seed)
    lines = generate(rng)
    for _ in range(rng.choice([0, 1, 1, 1, 2])):
        damage(rng, lines)
    end = rng.choice(["\n", "\n", "\r\n", " ", "\t# 5 notes\n"])
    return end.join(" ".join(line) for line in lines) + rng.choice(["", end])


def low_32_bits(number):
    return (number + 2**31) % 2**32 - 2**31


class Differential(harness.Case):
    def real_rules(self, library, path):
        """What the library's dump lists, or None if it rejects the file or crashes."""
        settings = {
            "coll_base_verbose": 5,
            "coll_han_use_dynamic_file_rules": 1,
            "coll_han_dump_dynamic_rules": 1,
            "coll_han_dynamic_rules_filename": path,
            "pml": "ob1",
            "btl": "self",
            "ess_singleton_isolated": 1,
        }
        env = {f"OMPI_MCA_{name}": value for name, value in settings.items()}
        env.update(TMPDIR=self.folder, HWLOC_COMPONENTS="-gl,-opencl,-pci,-linuxio")
        result = harness.run([sys.executable, "-IS", "-c", STARTS_MPI, library], env=env)
        log = result.stdout + result.stderr
        if result.returncode != 0 or "could not fully read" in log or "cannot allocate" in log:
            return None
        self.assertRegex(log, r"read \d+ rules from")
        rules = [(*map(int, fields[:4]), fields[4]) for fields in DUMPED.findall(log)]
        return [(c, level, max(ranks, 0), size, name) for c, level, ranks, size, name in rules if c < 17]

    def our_rules(self, target, path):
        result = harness.run([harness.COLLTOOL, "rules-dump", "--json", "--format", "han", "--target", target, path])
        self.assertIn(result.returncode, (0, 1), result.stderr)
        if result.returncode == 1:
            return None
        return [
            (
                COLLECTIVES.index(rule["collective"]),
                LEVELS.index(rule["level"]),
                rule["ranks"][0],
                low_32_bits(rule["bytes"][0]),
                rule["component"],
            )
            for rule in json.loads(result.stdout)["sources"][0]["rules"]
            if rule["collective"] in COLLECTIVES
        ]

    def compare(self, target, library):
        count = 300 if harness.SLOW else 24
        accepted = 0
        for seed in range(count):
            text = sample(seed)
            path = self.write("han.rules", text)
            with self.subTest(seed=seed, text=text):
                real = self.real_rules(library, path)
                accepted += real is not None
                self.assertEqual(self.our_rules(target, path), real)
        print(f"{target} accepted {accepted} of {count}", file=sys.stderr)
        self.assertTrue(count / 5 < accepted < count * 4 / 5, "both verdicts should be common")

    @unittest.skipUnless(DEBIAN, "Debian's Open MPI 4.1 is not installed")
    def test_4_1(self):
        self.compare("ompi-4.1", DEBIAN)

    def test_5_0(self):
        self.compare("ompi-5.0", str(outside_prefix("TEST_OMPI5", "openmpi=5") / "lib/libmpi.so.40"))
