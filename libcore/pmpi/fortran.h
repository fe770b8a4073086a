#pragma once

/* Call it on the way into the function `start`, which starts MPI. From then on MPI's Fortran library, if one
 * is loaded, calls this preload as C programs do. */
void redirect_fortran_bindings(const char* start);
