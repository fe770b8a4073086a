"""colltool run, and the preload in processes that it does not serve."""

import harness

PRELOAD = harness.BUILD / "lib" / "libcolltool-pmpi.so"
PROGRAM = harness.program("conformance")


class Run(harness.Case):
    def test_status_and_words_pass_through(self):
        words = ["sh", "-c", 'printf "%s|" "$@"; exit 7', "sh", "--report", "a b", "", "-n"]
        for launch in ([], ["-n", 1]):
            self.assertEqual(self.colltool("run", *launch, "--", *words, status=7).stdout, "--report|a b||-n|")

    def test_an_existing_preload_is_kept(self):
        other = harness.program("fault_shim.so")
        for launch in ([], ["-n", 1]):
            result = self.colltool("run", *launch, "--", "printenv", "LD_PRELOAD", env={"LD_PRELOAD": other})
            self.assertEqual(result.stdout, f"{PRELOAD}:{other}\n")

    def test_the_preload_does_nothing_at_load_time(self):
        result = self.colltool("run", "--report", "--", "cat", "/proc/self/maps")
        self.assertIn(PRELOAD.name, result.stdout)
        self.assertNotRegex(result.stdout, r"libcolltool\.so|libmpi|libstdc\+\+")
        self.assertEqual(result.stderr, "")

    def test_a_missing_program_is_named_with_the_places_searched(self):
        result = self.colltool("run", "-n", 2, "--", "no-such-app", status=1, env={"PATH": self.folder})
        self.assertRegex(result.stderr, f"no-such-app.*{self.folder}")
        self.assertIn("give a program", self.colltool("run", status=2).stderr)

    def test_mistakes_are_refused_before_the_program_starts(self):
        for options, status, text in (
            (["--mca", "shm_limit", "plenty"], 2, "64K"),
            ([f"--report={self.folder}/missing/report.json"], 1, "missing/report.json"),
        ):
            with self.subTest(options):
                result = self.colltool("run", *options, "--", "echo", "started", status=status)
                self.assertIn(text, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_a_misspelt_setting_gives_one_warning(self):
        result = self.colltool("run", "-n", 2, "--mca", "disabel", "all", "--", PROGRAM)
        self.assertRegex(result.stderr, r"\Acolltool: warning: unknown setting 'disabel'.*disable.*\n\Z")

    def test_report_file(self):
        result = self.preloaded(2, [PROGRAM, "only=allreduce,bcast", "bytes=64", "once", "only=bcast", "once"])
        keys = ("collective", "ranks", "min_bytes", "max_bytes", "component", "count")
        rows = sorted(tuple(row[key] for key in keys) for row in result.calls)
        self.assertEqual(rows, [("allreduce", 2, 64, 64, "shm", 1), ("bcast", 2, 64, 64, "shm", 2)])
        self.assertEqual(result.stderr, "")

    def test_report_table_under_a_launcher(self):
        words = [harness.COLLTOOL, "run", "--report", "--mca", "disable", "bcast", "--", PROGRAM, "once"]
        result = self.expect([harness.MPIEXEC, "-n", 2, *words])
        self.assertEqual(result.stdout, "passed once\n")
        self.assertEqual(result.stderr.count("colltool served 16 of 17 collective calls"), 1)
        self.assertRegex(result.stderr, r"(?s)\nbcast +2 +8 +native .*\[1\]\n.*\[1\] [^\n]*disable")
