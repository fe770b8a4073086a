"""An mpi4py program that loads a C++ library, built for a newer libstdc++, after its first collective."""

import array
import ctypes
import sys

from mpi4py import MPI

comm = MPI.COMM_WORLD
values = array.array("d", [comm.rank + 1] * 3)
comm.Allreduce(MPI.IN_PLACE, values)
from_extension = ctypes.CDLL(sys.argv[1]).seven()
comm.Dup().Iallreduce(MPI.IN_PLACE, values).Wait()
greeting = comm.bcast("hello" if comm.rank == 0 else None)
if comm.rank == 1:
    print(comm.size, list(values), from_extension, greeting)
