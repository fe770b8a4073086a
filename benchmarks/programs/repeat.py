"""What the Python programs share. Their last two arguments are the seconds to fill, and hop.c as a library."""

import ctypes
import json
import statistics
import sys
from collections.abc import Callable

from mpi4py import MPI


def time_and_print(work: Callable[[], object], result: Callable[[], list[float]]) -> None:
    """Prints the median time of `work` as JSON, with numbers that must be the same in every launch."""
    comm = MPI.COMM_WORLD
    hop = ctypes.CDLL(sys.argv[-1]).hop_nanoseconds
    hop.restype = ctypes.c_double
    work()
    times: list[float] = []
    before = hop()
    while comm.bcast(sum(times) < float(sys.argv[-2]) or len(times) < 3):
        started = MPI.Wtime()
        work()
        times.append(MPI.Wtime() - started)
    found = {"seconds": statistics.median(times), "hops": [before, hop()], "result": result()}
    if comm.rank == 0:
        print(json.dumps(found))
