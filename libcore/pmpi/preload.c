/* The preload. It knows neither MPI's types nor its library, so it is harmless in any process: it does
 * nothing until an MPI function is called, and then asks the core where that name should lead. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fortran.h"

/* Every argument of these functions is an integer or a pointer, and so travels in one such word. */
typedef uintptr_t word;

static void* resolve(const char* name) {
  if (strncmp(name, "MPI_Init", strlen("MPI_Init")) == 0) note_start_in_c();
  void* following = dlsym(RTLD_NEXT, name);
  /* Opened, not linked: linking it would load a C++ library before the program could choose its own. */
  void* core = dlopen(COLLTOOL_CORE_SONAME, RTLD_NOW | RTLD_LOCAL);
  void* (*ask_core)(const char*, void*) = NULL;
  if (core != NULL) *(void**)&ask_core = dlsym(core, "colltool_private_resolve");
  static int has_warned;
  if (ask_core == NULL && !__atomic_exchange_n(&has_warned, 1, __ATOMIC_RELAXED)) {
    fprintf(stderr, "colltool: warning: the program runs without colltool: %s\n", dlerror());
  }
  void* target = ask_core != NULL ? ask_core(name, following) : following;
  if (target != NULL) return target;
  fprintf(stderr, "colltool: error: the program calls %s, but has loaded no MPI library that has it\n", name);
  abort();
}

#define WORDS_1(X) X(a)
#define WORDS_2(X) WORDS_1(X), X(b)
#define WORDS_3(X) WORDS_2(X), X(c)
#define WORDS_4(X) WORDS_3(X), X(d)
#define WORDS_5(X) WORDS_4(X), X(e)
#define WORDS_6(X) WORDS_5(X), X(f)
#define WORDS_7(X) WORDS_6(X), X(g)
#define WORDS_8(X) WORDS_7(X), X(h)
#define WORDS_9(X) WORDS_8(X), X(i)
#define WORDS_10(X) WORDS_9(X), X(j)
#define WORDS_11(X) WORDS_10(X), X(k)
#define WORDS_12(X) WORDS_11(X), X(l)
#define DECLARED(name) word name
#define PASSED(name) name

#define FORWARD(name, count)                                                             \
  static int first_##name(WORDS_##count(DECLARED));                                      \
  static int (*target_##name)(WORDS_##count(DECLARED)) = first_##name;                   \
  __attribute__((visibility("default"))) int MPI_##name(WORDS_##count(DECLARED)) {       \
    return __atomic_load_n(&target_##name, __ATOMIC_ACQUIRE)(WORDS_##count(PASSED));     \
  }                                                                                      \
  static int first_##name(WORDS_##count(DECLARED)) {                                     \
    __typeof__(target_##name) target = (__typeof__(target_##name))resolve("MPI_" #name); \
    __atomic_store_n(&target_##name, target, __ATOMIC_RELEASE);                          \
    return target(WORDS_##count(PASSED));                                                \
  }

#define FORWARD_BOTH_WIDTHS(name, count) FORWARD(name, count) FORWARD(name##_c, count)

FORWARD(Barrier, 1)
FORWARD(Ibarrier, 2)
FORWARD_BOTH_WIDTHS(Allgather, 7)
FORWARD_BOTH_WIDTHS(Iallgather, 8)
FORWARD_BOTH_WIDTHS(Allgatherv, 8)
FORWARD_BOTH_WIDTHS(Iallgatherv, 9)
FORWARD_BOTH_WIDTHS(Allreduce, 6)
FORWARD_BOTH_WIDTHS(Iallreduce, 7)
FORWARD_BOTH_WIDTHS(Alltoall, 7)
FORWARD_BOTH_WIDTHS(Ialltoall, 8)
FORWARD_BOTH_WIDTHS(Alltoallv, 9)
FORWARD_BOTH_WIDTHS(Ialltoallv, 10)
FORWARD_BOTH_WIDTHS(Alltoallw, 9)
FORWARD_BOTH_WIDTHS(Ialltoallw, 10)
FORWARD_BOTH_WIDTHS(Bcast, 5)
FORWARD_BOTH_WIDTHS(Ibcast, 6)
FORWARD_BOTH_WIDTHS(Exscan, 6)
FORWARD_BOTH_WIDTHS(Iexscan, 7)
FORWARD_BOTH_WIDTHS(Gather, 8)
FORWARD_BOTH_WIDTHS(Igather, 9)
FORWARD_BOTH_WIDTHS(Gatherv, 9)
FORWARD_BOTH_WIDTHS(Igatherv, 10)
FORWARD_BOTH_WIDTHS(Reduce, 7)
FORWARD_BOTH_WIDTHS(Ireduce, 8)
FORWARD_BOTH_WIDTHS(Reduce_scatter, 6)
FORWARD_BOTH_WIDTHS(Ireduce_scatter, 7)
FORWARD_BOTH_WIDTHS(Reduce_scatter_block, 6)
FORWARD_BOTH_WIDTHS(Ireduce_scatter_block, 7)
FORWARD_BOTH_WIDTHS(Scan, 6)
FORWARD_BOTH_WIDTHS(Iscan, 7)
FORWARD_BOTH_WIDTHS(Scatter, 8)
FORWARD_BOTH_WIDTHS(Iscatter, 9)
FORWARD_BOTH_WIDTHS(Scatterv, 9)
FORWARD_BOTH_WIDTHS(Iscatterv, 10)

FORWARD(Init, 2)
FORWARD(Init_thread, 4)
FORWARD(Op_free, 1)
FORWARD(Comm_free, 1)
FORWARD(Comm_disconnect, 1)
FORWARD(Comm_dup, 2)
FORWARD(Comm_dup_with_info, 3)
FORWARD(Comm_split, 4)
FORWARD(Comm_split_type, 5)
FORWARD(Comm_create, 3)
FORWARD(Cart_create, 6)
FORWARD(Cart_sub, 3)
FORWARD(Graph_create, 6)
FORWARD(Dist_graph_create, 9)
FORWARD(Dist_graph_create_adjacent, 10)

FORWARD(Wait, 2)
FORWARD(Waitall, 3)
FORWARD(Waitany, 4)
FORWARD(Waitsome, 5)
FORWARD(Request_get_status, 3)
FORWARD(Probe, 4)
FORWARD(Mprobe, 5)
FORWARD_BOTH_WIDTHS(Send, 6)
FORWARD_BOTH_WIDTHS(Ssend, 6)
FORWARD_BOTH_WIDTHS(Recv, 7)
FORWARD_BOTH_WIDTHS(Sendrecv, 12)
