"""An mpi4py program with an allreduce in each form that its MPI has. mpi4py loads that MPI late."""

import array

from mpi4py import MPI

comm = MPI.COMM_WORLD
values = array.array("d", [1] * 3)
comm.Allreduce(MPI.IN_PLACE, values)
MPI.Request.Waitall([comm.Iallreduce(MPI.IN_PLACE, values), comm.Ibarrier()])
forms = 2
try:
    request = comm.Allreduce_init(MPI.IN_PLACE, values)
except (AttributeError, NotImplementedError):
    pass
else:
    request.Start()
    while not request.Test():
        pass
    request.Free()
    forms = 3
assert list(values) == [comm.size**forms] * 3, values
if comm.rank == 0:
    print(forms, MPI.get_vendor()[0])
