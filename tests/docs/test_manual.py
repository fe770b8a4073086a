"""The man pages against --help, the settings table and the headers."""

import re

import harness

MAN = harness.SOURCE / "man"
COLLECTIVES = re.findall(r"COLLTOOL_(\w+) = \d+", (harness.SOURCE / "libcore/include/colltool/plugin/call.h").read_text())
LONG_OPTION = r"(?<![\w-])--[a-z][a-z0-9-]*"


def page(name):
    return (MAN / f"{name}.scd").read_text().replace("\\_", "_")


BUILD_OPTIONS = {"mpi_compilers", "find_mpis", "simgrid"}


class Manual(harness.Case):
    def help_of(self, *words):
        """The options of a command and of its subcommands, and the names of those."""
        text = self.colltool(*words, "--help").stdout
        subcommands = re.findall(r"^  ([a-z][\w-]*) ", text.lower().partition("subcommands:")[2].split("\n\n")[0], re.MULTILINE)
        heads = " ".join(re.findall(r"^ {1,12}(-[\w-]+(?:, *-[\w-]+)*)", text, re.MULTILINE))
        options = set(re.findall(r"-[\w-]+", heads))
        self.assertIn("--help", options)
        if len(words) < 2:
            self.assertRegex(text, "Examples?:", words)
        for subcommand in subcommands if words else []:
            options |= self.help_of(*words, subcommand)[0]
        return options - {"-h", "--help"}, subcommands

    def test_every_command_and_option(self):
        commands = self.help_of()[1]
        self.assertIn("run", commands)
        for command in ["", *commands]:
            with self.subTest(command):
                name = {"": "colltool", "pset-run": "pset-run"}.get(command, f"colltool-{command}")
                text = page(f"{name}.1")
                options = self.help_of(*command.split())[0]
                self.assertEqual(options - set(re.findall(r"(?<![\w-])-[\w-]+", text)), set(), "not in the page")
                entries = " ".join(re.findall(r"^\*-.*(?=\n\t)", text, re.MULTILINE))
                self.assertEqual(set(re.findall(LONG_OPTION, entries)) - options - {"--help", "--version"}, set(), "not in --help")
                self.assertIn(command, page("colltool.1"))

    def test_every_setting(self):
        names = self.expect([harness.program("list_settings")]).stdout.split()
        self.assertIn("plugin_path", names)
        text = page("colltool.7")
        # The settings that exist for each collective are described once, as a pattern.
        per_collective = re.compile(rf"({'|'.join(COLLECTIVES)})_\w*module$", re.IGNORECASE)
        self.assertEqual([name for name in names if f"*{name}*" not in text and not per_collective.search(name)], [])
        self.assertIn("_module", text)
        variables = {name.lower() for file in MAN.glob("*.[157].scd") for name in re.findall(r"COLLTOOL_(\w+)=", page(file.stem))}
        self.assertEqual({name for name in variables if not name.startswith("plugin_")} - {*names, "name", *BUILD_OPTIONS}, set())

    def test_every_function(self):
        text = " ".join(page(file.stem) for file in MAN.glob("*.scd"))
        headers = " ".join(file.read_text() for file in (harness.SOURCE / "libcore/include").rglob("*.h"))
        functions = set(re.findall(r"\b((?:colltool_|RTOp|dyn_pset)\w+)\(", headers))
        self.assertIn("colltool_wait", functions)
        # The three forms of each collective are described once, as a pattern.
        form = re.compile(rf"colltool_i?({'|'.join(COLLECTIVES)})(_init)?", re.IGNORECASE)
        self.assertEqual({name for name in functions if not form.fullmatch(name)} - set(re.findall(r"\w+", text)), set())

    def test_every_reference_has_its_page(self):
        for file in MAN.glob("*.scd"):
            for name, section in re.findall(r"\*((?:colltool|pset|dyn_psets)[\w-]*)\*\((\d)\)", page(file.stem)):
                with self.subTest(file.name):
                    self.assertTrue((MAN / f"{name}.{section}.scd").exists(), f"{name}({section})")
