/* Communicators by topology; see colltool-split(7). Include <colltool/colltool.h> instead of this file. */
#ifndef COLLTOOL_API_SPLIT_H
#define COLLTOOL_API_SPLIT_H

#include <colltool/api/common.h>

/* Collective. Groups the ranks of `comm` by a hint such as "numa", "nearest:gpu" or "switch_level:1", in
 * the order of `key` and then of their old ranks. A rank that is not bound within one such thing gets
 * MPI_COMM_NULL, as does one that passes NULL. An unknown hint, or hints that differ, give whole nodes. */
COLLTOOL_API int colltool_comm_split(MPI_Comm comm, const char* hint, int key, MPI_Comm* newcomm);

/* For people: the name of the group that this thread's latest split gave it, or why it got none. The
 * text lasts until the thread's next split. */
COLLTOOL_API const char* colltool_split_explanation(void);

#endif
