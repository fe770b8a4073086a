"""The compilers and MPI of the build under test, for tests that build programs as a user would."""

import os
import re
import unittest
from pathlib import Path

import harness


def cached(name):
    """A value from the build's CMake cache, or ""."""
    found = re.search(rf"^{name}:\w+=(.*)$", (harness.BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


CMAKE = Path(cached("CMAKE_COMMAND"))
CC = cached("CMAKE_C_COMPILER")
MPICC = Path(os.environ.get("TEST_MPICC", cached("MPI_C_COMPILER")))
MPI_LIBRARY = Path(os.environ.get("TEST_MPI_LIBRARY", ""))
needs_plain_build = unittest.skipIf(cached("COLLTOOL_SANITIZE"), "a sanitized library loads only in sanitized programs")


# A wrapper from conda-forge names a compiler that need not be installed.
OWN_COMPILERS = {"MPICH_CC": CC, "OMPI_CC": CC, "MPICH_FC": "gfortran", "OMPI_FC": "gfortran"}
RUNTIME = cached("COLLTOOL_TEST_RUNTIME")
# For a wrapper: the library under test, where it is not the wrapper's own or not on the loader's path.
LINKING = [*([MPI_LIBRARY] if RUNTIME else []), f"-Wl,-rpath,{MPI_LIBRARY.parent}", "-Wl,--allow-shlib-undefined"]


def mpi_has(function):
    return f" {function}\n" in harness.run(["nm", "-D", "--defined-only", MPI_LIBRARY]).stdout


def outside_prefix(variable, what):
    """The installation that the variable names. Without one, or without TEST_SLOW=1, the test is skipped."""
    if not harness.SLOW or not os.environ.get(variable):
        raise unittest.SkipTest(f"set TEST_SLOW=1, and {variable} to a conda-forge environment with {what}")
    return Path(os.environ[variable])


def served(calls):
    """From a report: how many calls of each collective colltool served itself."""
    counts = {}
    for call in calls:
        if call["component"] != "native":
            counts[call["collective"]] = counts.get(call["collective"], 0) + call["count"]
    return counts
