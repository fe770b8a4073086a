/* What moves nonblocking calls. Include <colltool/colltool.h> instead of this file. */
#ifndef COLLTOOL_API_DRIVER_H
#define COLLTOOL_API_DRIVER_H

typedef enum colltool_driver {
  /* Work moves in test and wait, and in the background when it is long or a peer waits for it. */
  COLLTOOL_DRIVER_AUTO = 0,
  /* Work moves only inside colltool's calls. */
  COLLTOOL_DRIVER_MANUAL = 1,
  /* The progress thread takes every operation that does not finish at its start. */
  COLLTOOL_DRIVER_THREAD = 2,
  /* Work moves in test and wait, MPI's included, and in the background only when a peer waits for it. */
  COLLTOOL_DRIVER_GREQUEST = 3
} colltool_driver;

#endif
