/* A malleable program that prints what happens to it, one line for each event. It carries an array
 * through all changes, and aborts if an element is lost. Its options are words of the form NAME=VALUE. */
#include <dirent.h>
#include <dyn_psets.h>
#include <malloc.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { total = 1001 };
static char** words;
static int calls_done;
static long* data;

static const char* option(const char* name) {
  const size_t length = strlen(name);
  for (char** word = words; *word != NULL; ++word) {
    if (strncmp(*word, name, length) == 0 && (*word)[length] == '=') return *word + length + 1;
  }
  return NULL;
}

static int is(const char* name, const char* value) {
  return option(name) && strcmp(option(name), value) == 0;
}

static void say(const char* format, ...) {
  char line[1024];
  va_list values;
  va_start(values, format);
  vsnprintf(line, sizeof line, format, values);
  va_end(values);
  dprintf(STDOUT_FILENO, "%d %s\n", getpid(), line);
}

static void say_farewell(void) { say("farewell"); }

/* From the words PREFIX:KEY=VALUE. */
static MPI_Info info_of(const char* prefix) {
  MPI_Info info = MPI_INFO_NULL;
  for (char** word = words; *word != NULL; ++word) {
    if (strncmp(*word, prefix, strlen(prefix)) != 0) continue;
    char* key = strdup(*word + strlen(prefix));
    char* equals = strchr(key, '=');
    *equals = '\0';
    if (info == MPI_INFO_NULL) MPI_Info_create(&info);
    MPI_Info_set(info, key, equals + 1);
    free(key);
  }
  return info;
}

static int size_of(MPI_Group group) {
  int size = -1;
  MPI_Group_size(group, &size);
  return size;
}

static int move(dyn_pset_state_t* state, const char* name) {
  int is_in_change = MPI_UNDEFINED;
  MPI_Group_rank(name[0] == 'e' ? state->group_add : state->group_sub, &is_in_change);
  say("%s %d/%d +%d -%d%s", name, state->mpirank, state->mpisize, size_of(state->group_add),
      size_of(state->group_sub), is_in_change != MPI_UNDEFINED ? " me" : "");
  if (option("sub") && size_of(state->group_sub) == 1) {
    MPI_Group world;
    int first = 0, rank = 0;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_translate_ranks(state->group_sub, 1, &first, world, &rank);
    MPI_Group_free(&world);
    say("removed %d", rank);
  }
  if (option("fail") && option("fail")[0] == name[0]) return is("fail", name);
  if (is("skip", name)) return 0;
  MPI_Count count = 0;
  dyn_pset_block(state, total, NULL, &count);
  long* moved = calloc(count + 1, sizeof(long));
  const int code = dyn_pset_redistribute(state, data, moved, is("no_total", name) ? 0 : total, MPI_LONG);
  free(code == MPI_SUCCESS ? data : moved);
  if (code != MPI_SUCCESS) return code;
  data = moved;
  return MPI_Bcast(state->user_pointer, 1, MPI_INT, 0, state->mpicomm);
}

static int exp_send(dyn_pset_state_t* state) { return move(state, "exp_send"); }
static int exp_recv(dyn_pset_state_t* state) { return move(state, "exp_recv"); }
static int shr_send(dyn_pset_state_t* state) { return move(state, "shr_send"); }
static int shr_recv(dyn_pset_state_t* state) { return move(state, "shr_recv"); }

static void check_data(const dyn_pset_state_t* state) {
  MPI_Count first = 0, count = 0;
  dyn_pset_block(state, total, &first, &count);
  if (data == NULL) {
    data = malloc(count * sizeof(long));
    for (long at = 0; at < count; ++at) data[at] = 7 * (first + at) + 1;
  }
  if (option("lead") && calls_done <= atoi(option("lead"))) return;
  long right = 0;
  for (long at = 0; at < count; ++at) right += data[at] == 7 * (first + at) + 1;
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_LONG, MPI_SUM, state->mpicomm);
  if (right != total) MPI_Abort(state->mpicomm, 99);
}

static int descriptors(void) {
  int count = 0;
  DIR* folder = opendir("/proc/self/fd");
  while (readdir(folder) != NULL) ++count;
  closedir(folder);
  return count;
}

/* MPICH has about 2000 communicators for each process, so the number left shows a leak. */
static void say_resources(void) {
  static MPI_Comm spare[4096];
  int left = 0;
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  while (left < 4096 && PMPI_Comm_dup(MPI_COMM_SELF, &spare[left]) == MPI_SUCCESS) ++left;
  say("resources %d %d", descriptors(), left);
  while (left > 0) PMPI_Comm_free(&spare[--left]);
}

/* Bytes of heap in use, resident kB, descriptors and mappings. */
static void say_memory(void) {
  const struct mallinfo2 heap = mallinfo2();
  long pages = 0, mappings = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  if (fscanf(file, "%*d %ld", &pages) != 1) abort();
  fclose(file);
  file = fopen("/proc/self/maps", "r");
  for (int letter; (letter = fgetc(file)) != EOF;) mappings += letter == '\n';
  fclose(file);
  say("memory %zu %ld %d %ld", heap.uordblks + heap.hblkhd, pages * (getpagesize() / 1024), descriptors(),
      mappings);
}

/* The rank `late` makes its first adapt call only when all others have made `lead`. The run then ends at the
 * first change or error. */
static void be_late(const dyn_pset_state_t* state) {
  if (!option("late") || state->is_dynamic) return;
  const int late = atoi(option("late"));
  if (state->mpirank != late && calls_done == atoi(option("lead")))
    MPI_Send(NULL, 0, MPI_INT, late, 0, state->mpicomm);
  for (int others = 1; state->mpirank == late && calls_done == 0 && others < state->mpisize; ++others)
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, state->mpicomm, MPI_STATUS_IGNORE);
}

static void misbehave(const dyn_pset_state_t* state) {
  if (state->mpirank != state->mpisize - 1) return;
  if (is("crash", "exit")) _exit(0);
  if (is("crash", "kill")) raise(SIGKILL);
  if (is("crash", "abort")) MPI_Abort(state->mpicomm, 7);
}

static int hang(MPI_Comm comm, int key, void* value, void* extra) {
  (void)comm, (void)key, (void)value, (void)extra;
  return pause();
}

/* For `calls` rounds, or until the file `until` exists. */
static int goes_on(const dyn_pset_state_t* state) {
  if (!option("until")) return calls_done < (option("calls") ? atoi(option("calls")) : 0);
  usleep(20000);
  int is_missing = access(option("until"), F_OK) != 0;
  MPI_Bcast(&is_missing, 1, MPI_INT, 0, state->mpicomm);
  return is_missing;
}

/* Gives 1 if this process was removed. */
static int run(dyn_pset_state_t* state) {
  int terminate = 0, reconfigured = 0;
  if (option("up_to") && state->is_dynamic) return 0;
  for (check_data(state); goes_on(state); check_data(state)) {
    be_late(state);
    if (option("note_at") && calls_done == atoi(option("note_at"))) fclose(fopen(option("note"), "w"));
    if (option("memory") && calls_done % atoi(option("memory")) == 1) say_memory();
    if (option("resources") && calls_done == atoi(option("resources")) && state->mpirank == 0)
      say_resources();
    ++calls_done;
    MPI_Comm old = state->mpicomm;
    const int code = (option("nb") ? dyn_pset_adapt_nb : dyn_pset_adapt)(state, &terminate, &reconfigured);
    if (code != MPI_SUCCESS)
      say("error %s on %d", code == MPI_ERR_INFO_VALUE ? "info" : "other", state->mpirank);
    if (reconfigured)
      say("call %d: %d/%d%s", calls_done, state->mpirank, state->mpisize, terminate ? " terminate" : "");
    if (reconfigured && option("keep") && MPI_Comm_free(&old) == MPI_SUCCESS) say("freed");
    if (terminate) return 1;
    if (option("lead") && (reconfigured || code != MPI_SUCCESS)) break;
    if (option("up_to") && state->mpisize == atoi(option("up_to"))) break;
  }
  if (option("resources") && state->mpirank == 0) say_resources();
  if (option("handler")) {
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(state->mpicomm, &handler);
    say("errors %s on %d", handler == MPI_ERRORS_RETURN ? "return" : "are fatal", state->mpirank);
  }
  if (option("choice")) {
    const char* component = NULL;
    colltool_comm_last_choice(state->mpicomm, &component, NULL);
    say("choice %s", component);
  }
  misbehave(state);
  return 0;
}

/* From dyn_pset_init to dyn_pset_finalize. Gives 1 if the process should return to the pool. */
static int live(MPI_Info info, char* name) {
  dyn_pset_state_t* state =
      dyn_pset_init("mpi://WORLD", &calls_done, info, exp_send, exp_recv, shr_send, shr_recv);
  if (state == NULL) {
    say("cancelled");
    return 0;
  }
  say("%s %d/%d", state->is_dynamic ? "joined" : "started", state->mpirank, state->mpisize);
  bool collects = !option("keep"), updates = option("col_update");
  dyn_pset_config(state, "garbage_collection", &collects);
  dyn_pset_config(state, "col_update", &updates);
  if (info_of("info:") != MPI_INFO_NULL) dyn_pset_set_info(state, info_of("info:"));
  if (option("handler")) MPI_Comm_set_errhandler(state->mpicomm, MPI_ERRORS_RETURN);
  if (option("misuse")) {
    say("misuse %d %d %d", dyn_pset_config(state, "garbage", &updates) == MPI_ERR_ARG,
        dyn_pset_redistribute(state, NULL, NULL, 1, MPI_INT) == MPI_ERR_ARG,
        dyn_pset_adapt(NULL, NULL, NULL) == MPI_ERR_ARG);
  }
  if (option("read") && state->mpirank == 0 && fgets(name, MPI_MAX_PSET_NAME_LEN, stdin))
    say("read %s", strtok(name, "\n"));
  const int is_removed = run(state);
  dyn_pset_finalize(&state, name);
  free(data);
  data = NULL;
  if (option("note") && !is_removed) fclose(fopen(option("note"), "w"));
  while (option("note") && access(option("note"), F_OK) != 0) usleep(20000);
  if (is_removed && option("dawdle")) usleep(1000 * atoi(option("dawdle")));
  return is("again", "always") || (is_removed && option("again"));
}

int main(int argc, char** argv) {
  words = argv + 1;
#if MPI_VERSION >= 4
  MPI_Session session = MPI_SESSION_NULL;
  if (option("session")) MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
#endif
  int is_started = 0;
  MPI_Initialized(&is_started);
  if (option("started")) say("MPI is %s", is_started ? "started" : "not started");
  const int owns_mpi = option("own") != NULL;
  if (owns_mpi && !(is_started && is("own", "if_needed"))) MPI_Init(&argc, &argv);
  if (option("variable")) say("variable %s", getenv(option("variable")));
  if (option("farewell")) atexit(say_farewell);
  if (is("crash", "hang")) {
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, hang, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  }
  if (option("trace")) dyn_pset_set_output((char*)option("trace"), 2);
  char name[MPI_MAX_PSET_NAME_LEN] = "";
  const MPI_Info info = owns_mpi ? info_of("init:") : MPI_INFO_NULL;
  while (live(info, name)) continue;
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (owns_mpi) MPI_Finalize();
#if MPI_VERSION >= 4
  if (option("session")) MPI_Session_finalize(&session);
#endif
  if (option("linger")) sleep(atoi(option("linger")));
  say("end %s%s", name, has_ended ? " finalized" : "");
  if (is("leave", "_exit")) _exit(0);
  if (is("leave", "quick_exit")) quick_exit(0);
  return option("status") ? atoi(option("status")) : 0;
}
