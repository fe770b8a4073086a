/* colltool's C interface. See colltool(3).
 *
 * The collectives take MPI's arguments, with 64-bit counts, and return MPI's error codes through the
 * communicator's error handler. All ranks of a communicator must make a given call through colltool,
 * which includes MPI's own names under `colltool run`. */
#ifndef COLLTOOL_COLLTOOL_H
#define COLLTOOL_COLLTOOL_H

#include <colltool/api/collectives.h>
#include <colltool/api/common.h>
#include <colltool/api/requests.h>
#include <colltool/api/rules.h>
#include <colltool/api/schedule.h>
#include <colltool/api/split.h>

#endif
