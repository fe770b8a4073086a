/* Rules at run time; see colltool-rules(5). Include <colltool/colltool.h> instead of this file. */
#ifndef COLLTOOL_API_RULES_H
#define COLLTOOL_API_RULES_H

#include <colltool/api/common.h>
#include <stdio.h>

/* Collective over `comm`: MPI_COMM_WORLD, or a communicator given to colltool_comm_attach. It and those
 * made from it, on which no collective may be pending, take the file as the user's rules. Only rank 0 uses
 * `path`; NULL means the file that the settings name. For an invalid file all ranks return MPI_ERR_FILE,
 * without the error handler, and go on with parameters and defaults. */
COLLTOOL_API int colltool_rules_load(MPI_Comm comm, const char* path);

/* Local. Prints the rules in effect. */
COLLTOOL_API int colltool_rules_dump(MPI_Comm comm, FILE* stream);

/* Collective, like colltool_rules_load. Drops the user's rules file. */
COLLTOOL_API int colltool_rules_free(MPI_Comm comm);

#endif
