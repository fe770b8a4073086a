/* Dyn_PSets: MPI programs that grow and shrink while they run under pset-run. See dyn_psets(3).
 * Functions that return int give MPI_SUCCESS or an MPI error class. */
#ifndef DYN_PSETS_H
#define DYN_PSETS_H

#include <colltool/api/common.h>
#include <stdbool.h>

#ifndef MPI_MAX_PSET_NAME_LEN /* before MPI 4 */
#define MPI_MAX_PSET_NAME_LEN 256
#endif

/* Only dyn_pset_init makes one, so fields may be added at the end. */
typedef struct {
  void* dyn_pset_data; /* private */
  void* user_pointer;  /* as given to dyn_pset_init */
  bool is_dynamic;     /* this process joined a running job */
  MPI_Comm mpicomm;    /* the job's present processes; use it in place of MPI_COMM_WORLD */
  int mpirank;         /* -1 once this process has been removed */
  int mpisize;
  MPI_Group group_add; /* those that the latest change added; the library frees both groups */
  MPI_Group group_sub; /* those that it removed */
} dyn_pset_state_t;

/* Callbacks move the program's data, and return 0 for success. Those of a shrink run on the old
 * communicator, and those of an expansion on the new one. */
typedef int (*dyn_psets_expand_send_func_t)(dyn_pset_state_t* state); /* on those already there */
typedef int (*dyn_psets_expand_recv_func_t)(dyn_pset_state_t* state); /* on those that join */
typedef int (*dyn_psets_shrink_send_func_t)(dyn_pset_state_t* state); /* on those that leave */
typedef int (*dyn_psets_shrink_recv_func_t)(dyn_pset_state_t* state); /* on those that stay */

/* Collective. Starts MPI if the program has not. `initial_pset` is "mpi://WORLD"; `info` may be
 * MPI_INFO_NULL and any callback NULL. On NULL the process should end: its expansion was cancelled, or the
 * job is over. A removed process may call it again after dyn_pset_finalize, and so return to the pool. */
COLLTOOL_API dyn_pset_state_t* dyn_pset_init(const char* initial_pset, void* user_pointer, MPI_Info info,
                                             dyn_psets_expand_send_func_t exp_send,
                                             dyn_psets_expand_recv_func_t exp_recv,
                                             dyn_psets_shrink_send_func_t shr_send,
                                             dyn_psets_shrink_recv_func_t shr_recv);

/* Collective over mpicomm. Asks the scheduler, waits for its answer, and carries out any change. */
COLLTOOL_API int dyn_pset_adapt(dyn_pset_state_t* state, int* terminate, int* reconfigured);
/* The same, but it only carries out a change that has already been granted, and until then waits for
 * no other rank. */
COLLTOOL_API int dyn_pset_adapt_nb(dyn_pset_state_t* state, int* terminate, int* reconfigured);

/* Local. Replaces what the scheduler is told; only rank 0's copy counts. */
COLLTOOL_API int dyn_pset_set_info(dyn_pset_state_t* state, MPI_Info info);
/* Local. Sets "garbage_collection" or "col_update"; `value` points to a bool. */
COLLTOOL_API int dyn_pset_config(dyn_pset_state_t* state, const char* config_param, void* value);
/* Appends a trace to the file (NULL: standard error). Levels: 0 none, 1 changes, 2 also their steps. */
COLLTOOL_API void dyn_pset_set_output(char* filename, int verbosity_level);

/* Frees the state, and ends MPI if dyn_pset_init started it: at once, or at its exit in a process that may
 * return to the pool. `final_pset` is NULL or has room for MPI_MAX_PSET_NAME_LEN characters. */
COLLTOOL_API int dyn_pset_finalize(dyn_pset_state_t** state, char* final_pset);

/* This process's part of an array of `total` elements that is spread in blocks over the ranks. Within a
 * callback, it is the part that the process will hold afterwards. */
COLLTOOL_API int dyn_pset_block(const dyn_pset_state_t* state, MPI_Count total, MPI_Count* first,
                                MPI_Count* count);
/* Collective, within the callbacks. Moves such an array into `new_block`, which has room for the count
 * that dyn_pset_block gives. Those that join have no old block, and those that leave no new one. */
COLLTOOL_API int dyn_pset_redistribute(const dyn_pset_state_t* state, const void* old_block, void* new_block,
                                       MPI_Count total, MPI_Datatype type);

#endif
