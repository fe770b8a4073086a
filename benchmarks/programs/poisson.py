"""One launch: solves a 2-D Poisson problem with Jacobi preconditioning, again and again, and prints JSON.

    poisson.py METHOD GRID SECONDS HOP_LIBRARY
"""

import sys

from petsc4py import PETSc
from repeat import time_and_print


def laplacian(grid: int) -> PETSc.Mat:
    matrix = PETSc.Mat().createAIJ([grid * grid] * 2, nnz=(5, 2))
    for row in range(*matrix.getOwnershipRange()):
        y, x = divmod(row, grid)
        near = [(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)]
        columns = [j * grid + i for j, i in near if 0 <= j < grid and 0 <= i < grid]
        matrix.setValues([row], [row, *columns], [4.0] + [-1.0] * len(columns))
    matrix.assemble()
    return matrix


def main(method: str, grid: int) -> None:
    matrix = laplacian(grid)
    solution, right_side = matrix.createVecs()
    right_side.set(1.0)
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setType(method)
    solver.getPC().setType("jacobi")
    solver.setTolerances(rtol=1e-8, max_it=1000)  # Restarted GMRES stops at this limit on the large grid.
    time_and_print(lambda: solver.solve(right_side, solution), lambda: [solver.getIterationNumber(), solution.norm()])


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
