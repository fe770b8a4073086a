"""One launch: solves a 2-D Poisson problem with Jacobi preconditioning, again and again, and prints JSON.

    solve.py METHOD GRID SECONDS
"""

import json
import statistics
import sys

from mpi4py import MPI
from petsc4py import PETSc


def laplacian(grid: int) -> PETSc.Mat:
    matrix = PETSc.Mat().createAIJ([grid * grid] * 2, nnz=(5, 2))
    for row in range(*matrix.getOwnershipRange()):
        y, x = divmod(row, grid)
        near = [(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)]
        columns = [j * grid + i for j, i in near if 0 <= j < grid and 0 <= i < grid]
        matrix.setValues([row], [row, *columns], [4.0] + [-1.0] * len(columns))
    matrix.assemble()
    return matrix


def main(method: str, grid: int, seconds: float) -> None:
    comm = MPI.COMM_WORLD
    matrix = laplacian(grid)
    solution, right_side = matrix.createVecs()
    right_side.set(1.0)
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setType(method)
    solver.getPC().setType("jacobi")
    solver.setTolerances(rtol=1e-8, max_it=1000)  # Restarted GMRES stops at this limit on the large grid.
    solver.solve(right_side, solution)
    times: list[float] = []
    while comm.bcast(sum(times) < seconds):
        started = MPI.Wtime()
        solver.solve(right_side, solution)
        times.append(MPI.Wtime() - started)
    norm = solution.norm()
    if comm.rank == 0:
        print(json.dumps({"seconds": statistics.median(times), "iterations": solver.getIterationNumber(), "norm": norm}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]))
