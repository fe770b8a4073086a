"""Runs the README's sh blocks in order, but for those that set up the build."""

import os
import re

import harness


class Readme(harness.Case):
    def test_examples(self):
        blocks = re.findall(r"```sh\n(.*?)```", (harness.SOURCE / "README.md").read_text(), re.DOTALL)
        examples = [block for block in blocks if not re.search("scripts/|conda", block)]
        self.assertGreater(len(examples), 0)
        links = {"build": harness.BUILD, "share": harness.SOURCE / "share", "app": harness.BUILD / "examples/power"}
        for name, target in links.items():
            (self.folder / name).symlink_to(target)
        (self.folder / "bin").mkdir()
        (self.folder / "bin/mpiexec").write_text(f'#!/bin/sh\nexec "{harness.MPIEXEC}" "$@"\n')
        (self.folder / "bin/mpiexec").chmod(0o755)
        env = {"PATH": f"{harness.BUILD}/bin:{self.folder}/bin:{os.environ['PATH']}", "HOME": self.folder}
        for example in examples:
            if "--time " not in example:  # The same cases, measured more briefly.
                example = re.sub(r"colltool nbc-bench\b", r"\g<0> --time 3", example)
            with self.subTest(example):
                result = self.expect(["bash", "-eo", "pipefail", "-c", example], env=env, cwd=self.folder, timeout=240)
                self.assertNotEqual(result.stdout + result.stderr, "")
                self.assertNotIn("colltool: warning", result.stderr)
