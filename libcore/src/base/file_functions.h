/* The blocking collective functions of MPI-IO and their parameters, for C and C++. */
#pragma once

/* clang-format off */

/* X(name, SHAPE), as in MPI_File_name and COLLTOOL_FILE_SHAPE. These have large-count forms too. */
#define COLLTOOL_FILE_TRANSFERS(X) \
  X(read_all, TRANSFER) X(write_all, TRANSFER) X(read_ordered, TRANSFER) X(write_ordered, TRANSFER) \
  X(read_at_all, TRANSFER_AT) X(write_at_all, TRANSFER_AT) X(read_at_all_begin, BEGIN_AT) X(write_at_all_begin, BEGIN_AT) \
  X(read_all_begin, BEGIN) X(write_all_begin, BEGIN) X(read_ordered_begin, BEGIN) X(write_ordered_begin, BEGIN)
#define COLLTOOL_FILE_FUNCTIONS(X) X(open, OPEN) X(close, ALONE) COLLTOOL_FILE_TRANSFERS(X) \
  X(read_all_end, END) X(write_all_end, END) X(read_at_all_end, END) X(write_at_all_end, END) \
  X(read_ordered_end, END) X(write_ordered_end, END) X(sync, ALONE) X(set_size, SET) X(preallocate, SET) \
  X(set_info, SET) X(set_atomicity, SET) X(seek_shared, SEEK) X(set_view, VIEW)

/* P(name) for each parameter. The buffer goes by the names of a sending side. */
#define COLLTOOL_FILE_OPEN(P) P(comm) P(path) P(mode) P(info) P(file)
#define COLLTOOL_FILE_ALONE(P) P(file)
#define COLLTOOL_FILE_SET(P) P(file) P(mode)
#define COLLTOOL_FILE_SEEK(P) P(file) P(offset) P(mode)
#define COLLTOOL_FILE_VIEW(P) P(file) P(offset) P(unit) P(view) P(mode) P(info)
#define COLLTOOL_FILE_BEGIN(P) P(file) P(send) P(send_count) P(send_type)
#define COLLTOOL_FILE_BEGIN_AT(P) P(file) P(offset) P(send) P(send_count) P(send_type)
#define COLLTOOL_FILE_TRANSFER(P) COLLTOOL_FILE_BEGIN(P) P(status)
#define COLLTOOL_FILE_TRANSFER_AT(P) COLLTOOL_FILE_BEGIN_AT(P) P(status)
#define COLLTOOL_FILE_END(P) P(file) P(send) P(status)

/* clang-format on */
