"""scripts/setup.sh, with stand-ins for Debian's tools."""

import os

import harness

# As apt-get behaves where the package hwloc is installed and CONFLICT names another that excludes it.
APT_GET = """
case " $* " in
  *" hwloc-nox "* | *" $CONFLICT "*)
    case " $* " in *" --no-remove "*) exit 100 ;; *) echo "Removing hwloc" ;; esac ;;
esac
echo "apt-get $*"
"""


class Dependencies(harness.Case):
    def get(self, conflict, status, mpi=""):
        wrappers = {name: f"exit {int(name != mpi)}" for name in ("mpicc", "mpicc.mpich", "mpicc.openmpi")}
        for name, body in {**wrappers, "apt-get": APT_GET, "dpkg-query": "exit 1", "sudo": '"$@"'}.items():
            self.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
        env = {"PATH": f"{self.folder}:{os.environ['PATH']}", "CONDA_PREFIX": "", "CONFLICT": conflict}
        words = ["bash", "-euc", "source scripts/setup.sh; get_dependencies"]
        result = self.expect(words, status, env=env, cwd=harness.SOURCE)
        self.assertNotIn("Removing", result.stdout)
        return result

    def test_an_installed_hwloc_is_no_obstacle(self):
        self.assertRegex(self.get("nothing", 0).stdout, "apt-get install .* mpich ")

    def test_no_second_mpi_is_installed(self):
        installed = self.get("nothing", 0, mpi="mpicc.openmpi").stdout
        self.assertIn("libhwloc-dev", installed)
        self.assertNotIn("mpich", installed)

    def test_any_other_conflict_stops_with_a_remedy(self):
        self.assertIn("conda env create", self.get("scdoc", 1).stderr)
