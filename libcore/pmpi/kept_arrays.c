#include "kept_arrays.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

struct kept {
  uint64_t request_handle;
  int* arrays;
};

static int compare_handles(const void* left, const void* right) {
  const struct kept *first = left, *second = right;
  return (first->request_handle > second->request_handle) - (first->request_handle < second->request_handle);
}

/* Without memory for the note, the arrays are never freed. */
void keep_arrays(uint64_t request_handle, int* arrays) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static void* tree;
  struct kept* added = malloc(sizeof *added);
  if (added == NULL) return;
  *added = (struct kept){request_handle, arrays};
  pthread_mutex_lock(&mutex);
  struct kept** found = tsearch(added, &tree, compare_handles);
  if (found != NULL && *found != added) {
    free((*found)->arrays);
    (*found)->arrays = arrays;
  }
  if (found == NULL || *found != added) free(added);
  pthread_mutex_unlock(&mutex);
}
