"""Holds the public headers to the layouts and constants in plugin-abi-1.txt."""

import re
from pathlib import Path

import harness
import toolchain

PINNED = re.sub(r"#.*", "", Path(__file__).with_name("plugin-abi-1.txt").read_text())
INCLUDE = harness.SOURCE / "libcore/include"


def conditions():
    for struct, size, fields in re.findall(r"^(colltool_\w+) (\d+)((?:\s+[\w.]+@\S+)+)", PINNED, re.MULTILINE):
        may_grow = "size@" in fields
        yield f"sizeof({struct}) {'>=' if may_grow else '=='} {size}"
        for field, offset, width in re.findall(r"([\w.]+)@(\d+)\+(\d+)", fields):
            yield f"offsetof({struct}, {field}) == {offset} && sizeof((({struct}*)0)->{field}) == {width}"
    for name, value in re.findall(r"(COLLTOOL_\w+)=(\d+)", PINNED):
        yield f"{name} == {value}"


class PluginAbi(harness.Case):
    def test_layouts_in_strict_c(self):
        checks = [f'_Static_assert({condition}, "{condition}");\n' for condition in conditions()]
        self.assertGreater(len(checks), 150)
        source = self.write("abi.c", "#include <colltool/plugin.h>\n" + "".join(checks))
        self.expect([toolchain.CC, "-std=c11", "-pedantic-errors", "-Wall", "-Werror", "-fsyntax-only", f"-I{INCLUDE}", source])

    def test_every_struct_is_pinned(self):
        headers = "".join(file.read_text() for file in [INCLUDE / "colltool/plugin.h", *INCLUDE.glob("colltool/plugin/*.h")])
        self.assertEqual(set(re.findall(r"struct (colltool_\w+) \{", headers)), set(re.findall(r"^colltool_\w+", PINNED, re.MULTILINE)))
