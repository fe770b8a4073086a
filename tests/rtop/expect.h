#pragma once

#include <mpi.h>
#include <stdio.h>

#define EXPECT(...)  \
  ((__VA_ARGS__) ? 0 \
                 : (fprintf(stderr, "line %d: %s\n", __LINE__, #__VA_ARGS__), MPI_Abort(MPI_COMM_WORLD, 1)))
