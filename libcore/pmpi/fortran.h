#pragma once

/* Call it on the way into MPI_Init. From then on MPI's Fortran library, if one is loaded, calls this
 * preload as C programs do. */
void note_start_in_c(void);
