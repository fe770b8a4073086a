/* A program may call MPI from its exit handlers and static destructors, in any order with ours. So the core
 * and the bundled plugins destroy nothing at exit: the linker sends the compiler's registrations here. */
#include <pthread.h>
#include <stdlib.h>

int __wrap___cxa_atexit(void (*destroy)(void*), void* object, void* library) {
  (void)destroy;
  (void)object;
  (void)library;
  return 0;
}

/* A thread_local object is still destroyed when its thread ends. Unlike the C++ runtime, a key does not count
 * exit() as such an end. */
struct thread_object {
  void (*destroy)(void*);
  void* object;
  struct thread_object* earlier;
};

static pthread_key_t latest_object;
static int key_error;

static void destroy_objects(void* latest) {
  for (struct thread_object* entry = latest; entry != NULL;) {
    const struct thread_object taken = *entry;
    free(entry);
    taken.destroy(taken.object);
    entry = taken.earlier;
  }
}

static void create_key(void) { key_error = pthread_key_create(&latest_object, destroy_objects); }

int __wrap___cxa_thread_atexit(void (*destroy)(void*), void* object, void* library) {
  (void)library;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  struct thread_object* entry = key_error == 0 ? malloc(sizeof *entry) : NULL;
  if (entry == NULL) return -1;
  *entry = (struct thread_object){destroy, object, pthread_getspecific(latest_object)};
  return pthread_setspecific(latest_object, entry);
}
