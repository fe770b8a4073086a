/* Writes an operator's MPI callback. It is C, despite the file's name. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_GET_REDUCT_OP_HPP
#define COLLTOOL_RTOP_GET_REDUCT_OP_HPP

#include <RTOp.h>

/* The arguments that describe the arrays of the packed object at `at`. */
#define COLLTOOL_RTOP_PACKED_ARRAYS(at, values, indexes, chars)                                    \
  (values), (RTOp_value_type*)(at) + 3, (indexes), (RTOp_index_type*)(at) + 3 + (values), (chars), \
      (RTOp_char_type*)(at) + 8 * (3 + (values) + (indexes))

/* Defines the static functions `callback` and `get_callback`, for objects that are a `struct tag` with these
 * counts. `merge`, `load` and `extract` are called with null for their table and the parameters. */
#define INSERT_GET_REDUCT_OP_FUNCS(values, indexes, chars, tag, merge, load, extract, callback,       \
                                   get_callback)                                                      \
  static void callback(void* rtop_in, void* rtop_inout, int* rtop_length, RTOp_Datatype* rtop_type) { \
    const size_t rtop_words = 3 + (values) + (indexes) + ((chars) + 7) / 8;                           \
    size_t rtop_at;                                                                                   \
    (void)rtop_type;                                                                                  \
    for (rtop_at = 0; rtop_at < rtop_words * (size_t)*rtop_length; rtop_at += rtop_words) {           \
      RTOp_value_type* const rtop_from = (RTOp_value_type*)rtop_in + rtop_at;                         \
      RTOp_value_type* const rtop_to = (RTOp_value_type*)rtop_inout + rtop_at;                        \
      struct tag rtop_objects[2];                                                                     \
      void* rtop_lower = &rtop_objects[0];                                                            \
      void* rtop_upper = &rtop_objects[1];                                                            \
      load(NULL, NULL, COLLTOOL_RTOP_PACKED_ARRAYS(rtop_from, values, indexes, chars), &rtop_lower);  \
      load(NULL, NULL, COLLTOOL_RTOP_PACKED_ARRAYS(rtop_to, values, indexes, chars), &rtop_upper);    \
      merge(NULL, NULL, rtop_lower, rtop_upper);                                                      \
      extract(NULL, NULL, rtop_upper, COLLTOOL_RTOP_PACKED_ARRAYS(rtop_to, values, indexes, chars));  \
    }                                                                                                 \
  }                                                                                                   \
  static int get_callback(const struct RTOp_RTOp_vtbl_t* rtop_table, const void* rtop_parameters,     \
                          RTOp_reduct_op_func_ptr_t* rtop_result) {                                   \
    (void)rtop_table, (void)rtop_parameters;                                                          \
    *rtop_result = callback;                                                                          \
    return 0;                                                                                         \
  }

#endif
