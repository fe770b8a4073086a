"""One launch: takes a real 3-D FFT there and back with mpi4py-fft, again and again, and prints JSON.

    transform.py POINTS_AN_EDGE SECONDS HOP_LIBRARY
"""

import sys

import numpy
from mpi4py import MPI
from mpi4py_fft import PFFT, newDistArray
from repeat import time_and_print


def main(points: int) -> None:
    comm = MPI.COMM_WORLD
    # FFTW's timed planning would give each launch other code.
    fft = PFFT(comm, [points] * 3, dtype=float, planner_effort="FFTW_ESTIMATE")
    field, spectrum, again = (newDistArray(fft, is_spectral) for is_spectral in (False, True, False))
    field[:] = numpy.random.default_rng(comm.rank).random(field.shape)

    def checked_result() -> list[float]:
        if not numpy.allclose(field, again):
            sys.exit("the field did not come back")
        return [comm.allreduce(float(numpy.abs(spectrum).sum()))]

    time_and_print(lambda: fft.backward(fft.forward(field, spectrum), again), checked_result)


if __name__ == "__main__":
    main(int(sys.argv[1]))
