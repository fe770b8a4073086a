/* Takes away the names that Open MPI's header lacks when it is built without Fortran. */
#include <mpi.h>

#undef MPI_INTEGER1
#undef MPI_INTEGER2
#undef MPI_INTEGER4
#undef MPI_INTEGER8
#undef MPI_INTEGER16
#undef MPI_REAL2
#undef MPI_REAL4
#undef MPI_REAL8
#undef MPI_REAL16
#undef MPI_COMPLEX4
#undef MPI_COMPLEX8
#undef MPI_COMPLEX16
#undef MPI_COMPLEX32
#undef MPI_LOGICAL1
#undef MPI_LOGICAL2
#undef MPI_LOGICAL4
#undef MPI_LOGICAL8
