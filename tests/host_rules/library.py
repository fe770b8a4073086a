"""What the library of the MPI under test holds as text."""

import functools
import json
import os
import re
from pathlib import Path


@functools.cache
def image():
    return Path(os.environ["TEST_MPI_LIBRARY"]).read_bytes()


def built_in_trees():
    """MPICH's own, by layer; none for another MPI."""
    trees = {}
    for text in re.findall(rb'\{"collective=[^\0]*', image()):
        layer = "ch4" if b"composition=" in text else "posix" if b"POSIX" in text else "generic"
        trees.setdefault(layer, json.loads(text))
    return trees


def target():
    """Of an MPICH."""
    return "mpich-4.0" if b"algorithm=MPIR_Barrier_intra_dissemination\0" in image() else "mpich-5.0"
