/* The functions that the preload exports. It knows neither MPI's types nor its library, so it is harmless in
 * any process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <boost/preprocessor/seq/enum.hpp>
#include <boost/preprocessor/seq/transform.hpp>

#include "base/file_functions.h"
#include "base/signatures.h"

/* Every argument is an integer or a pointer, and so travels in one such word. An int fills only half. */
typedef uintptr_t word;

/* clang-format off */

/* To go through these lists, define FUNCTION(name, parameters) and LARGE_COUNT_FORM(name, ID, parameters). The
 * second stands for the function name_c. */
#define EXPORTED_FUNCTIONS COLLTOOL_COLLECTIVES(ALL_FORMS) C_STARTS FORTRAN_STARTS HANDLES REQUEST_CALLS \
  COLLTOOL_FILE_FUNCTIONS(FILE_FUNCTION) FUNCTION(MPI_Abort, (comm)(code)) \
  BOTH_NAMES(Finalize, (unused)) BOTH_NAMES(Session_finalize, (session)) \
  FUNCTION(MPI_Probe, (source)(tag)(comm)(status)) FUNCTION(MPI_Mprobe, (source)(tag)(comm)(message)(status)) \
  FUNCTION(MPI_Send, SEND_PARAMETERS) FUNCTION(MPI_Ssend, SEND_PARAMETERS) \
  FUNCTION(MPI_Recv, RECV_PARAMETERS) FUNCTION(MPI_Sendrecv, SENDRECV_PARAMETERS)

#define LARGE_COUNT_FORMS COLLTOOL_COLLECTIVES_WITH_DATA(ALL_LARGE_COUNT_FORMS) COLLTOOL_FILE_TRANSFERS(LARGE_FILE_FORM) \
  LARGE_COUNT_FORM(MPI_Send, POINT_TO_POINT, SEND_PARAMETERS) \
  LARGE_COUNT_FORM(MPI_Ssend, POINT_TO_POINT, SEND_PARAMETERS) \
  LARGE_COUNT_FORM(MPI_Recv, POINT_TO_POINT, RECV_PARAMETERS) \
  LARGE_COUNT_FORM(MPI_Sendrecv, POINT_TO_POINT, SENDRECV_PARAMETERS)

#define IN_PARENTHESES(name) (name)
#define PARAMETERS_OF(ID) COLLTOOL_PARAMETERS_##ID(IN_PARENTHESES) (comm)
/* Open MPI 4 has the persistent ones as an extension. */
#define ALL_FORMS(ID, Name, name) \
  FUNCTION(MPI_##Name, PARAMETERS_OF(ID)) FUNCTION(MPI_I##name, PARAMETERS_OF(ID) (request)) \
  FUNCTION(MPI_##Name##_init, PARAMETERS_OF(ID) (info)(request)) \
  FUNCTION(MPIX_##Name##_init, PARAMETERS_OF(ID) (info)(request))
#define ALL_LARGE_COUNT_FORMS(ID, Name, name) \
  LARGE_COUNT_FORM(MPI_##Name, ID, PARAMETERS_OF(ID)) LARGE_COUNT_FORM(MPI_I##name, ID, PARAMETERS_OF(ID) (request)) \
  LARGE_COUNT_FORM(MPI_##Name##_init, ID, PARAMETERS_OF(ID) (info)(request))
#define FILE_FUNCTION(name, SHAPE) FUNCTION(MPI_File_##name, COLLTOOL_FILE_##SHAPE(IN_PARENTHESES))
#define LARGE_FILE_FORM(name, SHAPE) LARGE_COUNT_FORM(MPI_File_##name, ON_FILE, COLLTOOL_FILE_##SHAPE(IN_PARENTHESES))
#define BOTH_NAMES(name, parameters) FUNCTION(MPI_##name, parameters) FUNCTION(PMPI_##name, parameters)

#define SEND_PARAMETERS (send)(send_count)(send_type)(destination)(send_tag)(comm)
#define RECV_PARAMETERS (recv)(recv_count)(recv_type)(source)(recv_tag)(comm)(status)
#define SENDRECV_PARAMETERS (send)(send_count)(send_type)(destination)(send_tag) RECV_PARAMETERS

/* The PMPI_ names show us the start of MPI when a tool ahead of us has taken the MPI_ ones. */
#define C_STARTS BOTH_NAMES(Init, (argc)(argv)) BOTH_NAMES(Init_thread, (argc)(argv)(required)(provided)) \
  BOTH_NAMES(Session_init, (info)(handler)(session))

/* Not the names without an underscore, which C libraries use for functions of their own. Such a start shows
 * itself when it calls PMPI_Init. */
#define MANGLINGS(name, NAME, parameters) \
  FUNCTION(name##_, parameters) FUNCTION(name##__, parameters) FUNCTION(NAME, parameters)
#define FORTRAN_STARTS \
  MANGLINGS(mpi_init, MPI_INIT, (error)) MANGLINGS(mpi_init_f08, MPI_INIT_F08, (error)) \
  MANGLINGS(mpi_init_thread, MPI_INIT_THREAD, (required)(provided)(error)) \
  MANGLINGS(mpi_init_thread_f08, MPI_INIT_THREAD_F08, (required)(provided)(error))

#define HANDLES \
  BOTH_NAMES(Op_free, (op)) FUNCTION(MPI_Comm_free, (comm)) FUNCTION(MPI_Comm_disconnect, (comm)) \
  FUNCTION(MPI_Comm_dup, (comm)(made)) \
  FUNCTION(MPI_Comm_dup_with_info, (comm)(info)(made)) \
  FUNCTION(MPI_Comm_idup, (comm)(made)(request)) FUNCTION(MPI_Comm_idup_with_info, (comm)(info)(made)(request)) \
  FUNCTION(MPI_Comm_split, (comm)(color)(key)(made)) \
  FUNCTION(MPI_Comm_split_type, (comm)(type)(key)(info)(made)) \
  FUNCTION(MPI_Comm_create, (comm)(group)(made)) \
  FUNCTION(MPI_Comm_create_from_group, (group)(tag)(info)(handler)(made)) \
  FUNCTION(MPI_Cart_create, (comm)(dimensions)(sizes)(periods)(reorder)(made)) \
  FUNCTION(MPI_Cart_sub, (comm)(kept)(made)) \
  FUNCTION(MPI_Graph_create, (comm)(nodes)(index)(edges)(reorder)(made)) \
  FUNCTION(MPI_Dist_graph_create, (comm)(count)(sources)(degrees)(destinations)(weights)(info)(reorder)(made)) \
  FUNCTION(MPI_Dist_graph_create_adjacent, \
           (comm)(in_degree)(sources)(in_weights)(out_degree)(destinations)(out_weights)(info)(reorder)(made))

#define REQUEST_CALLS \
  BOTH_NAMES(Wait, (request)(status)) \
  BOTH_NAMES(Waitall, (count)(requests)(statuses)) \
  BOTH_NAMES(Waitany, (count)(requests)(index)(status)) \
  BOTH_NAMES(Waitsome, (count)(requests)(finished)(indexes)(statuses)) \
  BOTH_NAMES(Test, (request)(flag)(status)) \
  BOTH_NAMES(Testall, (count)(requests)(flag)(statuses)) \
  BOTH_NAMES(Testany, (count)(requests)(index)(flag)(status)) \
  BOTH_NAMES(Testsome, (count)(requests)(finished)(indexes)(statuses)) \
  BOTH_NAMES(Request_get_status, (request)(flag)(status)) \
  BOTH_NAMES(Request_get_status_all, (count)(requests)(flag)(statuses)) \
  BOTH_NAMES(Request_get_status_any, (count)(requests)(index)(flag)(status)) \
  BOTH_NAMES(Request_get_status_some, (count)(requests)(finished)(indexes)(statuses)) \
  BOTH_NAMES(Start, (request)) BOTH_NAMES(Startall, (count)(requests)) \
  BOTH_NAMES(Cancel, (request)) BOTH_NAMES(Request_free, (request))

/* clang-format on */

#define AS_WORD(step, data, name) word name
#define DECLARED(parameters) BOOST_PP_SEQ_ENUM(BOOST_PP_SEQ_TRANSFORM(AS_WORD, , parameters))
#define PASSED(parameters) BOOST_PP_SEQ_ENUM(parameters)

/* to_mpi_NAME takes a call that is known to be for the process's MPI. narrow_NAME does the work of NAME_c
 * with it. */
#define FUNCTION(name, parameters) int to_mpi_##name(DECLARED(parameters));
#define LARGE_COUNT_FORM(name, ID, parameters) int narrow_##name(DECLARED(parameters));
EXPORTED_FUNCTIONS
LARGE_COUNT_FORMS
#undef FUNCTION
#undef LARGE_COUNT_FORM

struct function {
  const char* name;
  void* exported;
  void* to_mpi;
  void* substitute; /* for an MPI that lacks the function, or NULL */

  void* route;            /* where `exported` jumps */
  void* following_in_mpi; /* what the MPI's users would reach without us, or NULL if not known */
  void* mpi_target;       /* where `to_mpi` jumps, or NULL before its first call */
  unsigned long long generation_without_stubs; /* the loader's, when all importers were the MPI's users */
};

/* NULL if the preload does not export it. */
struct function* find_function(const char* name);

/* Whether the function is one of C_STARTS, of FORTRAN_STARTS, or of REQUEST_CALLS. */
bool is_c_start(const char* name);
bool is_fortran_start(const char* name);
bool is_request_call(const char* name);
