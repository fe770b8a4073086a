dyn_psets(3)

# NAME

dyn_psets - MPI programs that grow and shrink while they run

# SYNOPSIS

```
#include <dyn_psets.h>      /* link with -lcolltool or -ldyn_psets */

dyn_pset_state_t *dyn_pset_init(const char *initial_pset, void *user_pointer,
    MPI_Info info,
    dyn_psets_expand_send_func_t exp_send, dyn_psets_expand_recv_func_t exp_recv,
    dyn_psets_shrink_send_func_t shr_send, dyn_psets_shrink_recv_func_t shr_recv);
int dyn_pset_adapt(dyn_pset_state_t *state, int *terminate, int *reconfigured);
int dyn_pset_adapt_nb(dyn_pset_state_t *state, int *terminate, int *reconfigured);
int dyn_pset_set_info(dyn_pset_state_t *state, MPI_Info info);
int dyn_pset_config(dyn_pset_state_t *state, const char *config_param, void *value);
void dyn_pset_set_output(char *filename, int verbosity_level);
int dyn_pset_finalize(dyn_pset_state_t **state, char *final_pset);

int dyn_pset_block(const dyn_pset_state_t *state, MPI_Count total,
    MPI_Count *first, MPI_Count *count);
int dyn_pset_redistribute(const dyn_pset_state_t *state, const void *old_block,
    void *new_block, MPI_Count total, MPI_Datatype type);
```

# DESCRIPTION

This is the Dyn_PSets interface on an unmodified MPI. Under *pset-run*(1), a
job changes its size within the adapt calls. Under any other launcher it runs
at a fixed size.

```
int terminate, reconfigured;
do {
  dyn_pset_state_t *state = dyn_pset_init("mpi://WORLD", &data, MPI_INFO_NULL,
                                          move, move, move, move);
  if (state == NULL) break;
  if (!state->is_dynamic) set_up(&data);
  for (terminate = 0; !terminate && !is_solved(&data);) {
    iterate(&data, state->mpicomm);
    dyn_pset_adapt(state, &terminate, &reconfigured);
  }
  dyn_pset_finalize(&state, NULL);
} while (terminate);
```

Use one thread at a time for these calls.

## Returning to the pool

The outer loop is optional. With it, a removed process calls *dyn_pset_init*
again and so becomes a spare of the pool; a job can then grow and shrink without
end on a fixed number of processes. The call comes back as for any process that
joins, or with NULL when the job ends. The program's variables keep their
values, so reset what _exp_recv_ expects to be empty. The info and
*dyn_pset_config* start afresh.

Under the spawn back end, and in a process that stayed to the end of the job, a
second call gives NULL at once.

Since a removed process may return, its *dyn_pset_finalize* leaves MPI running.
If the library started MPI, it ends it there in *exit*(3) or *quick_exit*(3), or
on leaving main. The others wait for that in their own *dyn_pset_finalize*, but
after 2 seconds they go on, and likewise end MPI at their exit; *pset-run* logs
which process held them up. In both cases *\_exit*(2), *exec*(3) and Python's
os.\_exit skip the end of MPI, and so fail the job. Run such a program with
*--mca pset_return 0*: every *dyn_pset_finalize* then ends MPI, a removed process
sleeps in it until the job ends, and none returns.

## The state

Read the fields again after each adapt call.

*user_pointer*
	As given to *dyn_pset_init*.

*is_dynamic*
	Whether this process joined a running job.

*mpicomm*, *mpirank*, *mpisize*
	The job's present communicator; use it in place of MPI_COMM_WORLD. In a
	removed process they are MPI_COMM_NULL, -1 and 0. Each communicator has the
	error handler of the process's previous one, and the first that of
	MPI_COMM_WORLD.

*group_add*, *group_sub*
	Those that the latest change added, as a subgroup of the new communicator,
	and those that it removed, as one of the old. Each is MPI_GROUP_EMPTY at
	first, and is set before its callbacks run, also in those that join. The
	library frees them.

## Functions

*dyn_pset_init*
	Collective. _initial_pset_ must be "mpi://WORLD". It starts MPI, at
	MPI_THREAD_FUNNELED, if the program has not; a program that wants to pass
	_info_ starts MPI itself. Any _info_ is submitted at once. In a process
	that joins, it returns after _exp_recv_. It returns NULL if that expansion
	was cancelled, because the job ended first or a callback failed; the
	process should then end, with MPI_Finalize if it started MPI itself. On any
	other failure it prints the cause and exits with status 1. Under *pset-run*
	a process has one state at a time.

	MPI_Session_init may come first, except with Intel MPI. In a spawned
	process that call then also starts MPI_COMM_WORLD, without which MPICH would
	not connect it to the job. MPI_Initialized is true from then on, and the
	program may still call MPI_Init and MPI_Finalize. If it calls neither, MPI
	ends at the process's exit, which must not be by *\_exit*(2).

*dyn_pset_adapt*
	Collective over *mpicomm*. Asks the scheduler, waits for its answer, and
	carries out any change. _reconfigured_ tells whether there was one, and
	_terminate_ whether it removed this process, which should then call
	*dyn_pset_finalize*.

*dyn_pset_adapt_nb*
	The same, but it does not wait for the scheduler: it carries out only a
	change that has been granted already, and leaves a request pending. All
	ranks must make the same sequence of adapt calls, but none waits for
	another here except to make a change or to report bad info. That is done in
	the same call on all ranks: the first that none has passed once each has made
	a call since the grant, usually the second after it. The sizes of *--resize*
	are granted at once, so in those calls the ranks meet as in *dyn_pset_adapt*;
	but a step that needs a process which has yet to return is left for a later
	call.

*dyn_pset_set_info*
	Local. Replaces the info; MPI_INFO_NULL clears it. Rank 0's copy is
	submitted at the next adapt call, and again after each change. Set it on
	all ranks, since rank 0 may leave.

*dyn_pset_config*
	Local. _value_ points to a *bool*.

	*garbage_collection* (true): if false, the program frees each *mpicomm*
	that init or an adapt call has given it, the last included, with
	MPI_Comm_free. Set it alike on all ranks. MPICH has about 2000 communicators.

	*col_update* (false): the original reference breaks off here, so this is
	colltool's reading. If false, a change granted for the earlier info is
	still carried out after *dyn_pset_set_info*. If true, that call submits the
	new info at once, and such a change is withdrawn.

*dyn_pset_set_output*
	Appends a trace to _filename_, or with NULL to standard error. Level 1
	shows changes, and 2 also their steps and the messages to and from the
	scheduler. Each line starts with the time; its text is for people.

*dyn_pset_finalize*
	Cancels any pending request, frees the state, and ends MPI if
	*dyn_pset_init* started it, or has it end at exit; see *Returning to the
	pool*. _final_pset_, unless NULL, has room for
	MPI_MAX_PSET_NAME_LEN characters and gets the name of the job's latest
	set: the initial name, or dyn_psets://_JOB_/_CHANGES_. A removed process
	gets the name of the set that its removal made.

*dyn_pset_block*
	This process's part of an array of _total_ elements that is spread in
	blocks, of which the first _total_ % size are one longer. Within a callback,
	the part that it will hold afterwards.

*dyn_pset_redistribute*
	Collective, within the callbacks. Moves such an array from the old blocks
	to the new, which must not overlap them. A block may have at most
	2147483647 elements of _type_; an empty one may be NULL. All ranks give the
	same _total_, also those that join. If they do not, or if one's callback
	returns without this call, it moves nothing and gives an error. This
	function and the one before are colltool's own.

## Callbacks

A change first shrinks and then grows, so data pass through those that stay.
These keep their order, and those that join come after them.

[[ *Step*
:[ *Who*
:[ *Callback*
:[ *mpicomm*
|  shrink
:  those that leave
:  _shr_send_
:  old
|  shrink
:  those that stay
:  _shr_recv_
:  old
|  grow
:  those already there
:  _exp_send_
:  new
|  grow
:  those that join
:  _exp_recv_
:  new

A callback may be NULL. It returns 0 for success. If one fails, that step is
not made: nobody leaves, or those that would join get NULL, and the adapt call
gives an error on every rank. The library does not move the data back. A
callback that fails must still take part in the program's own MPI calls in which
others wait for it.

# INFO KEYS

An info may have 256 keys. An unknown one is ignored, with a warning in the log
of *pset-run*. With none of the keys for models or counts, and no model from
*pset-run*, the job keeps its size, and the log says so.

*model*, *model_params*
	The operation model, by default DefaultReplaceModel(), and triples for it.
	The triples *min*, *max* and *pref* stand for the counts below.

*input_pset_model_0* (or *input_pset_models_0*), *input_pset_model_params_0*
	The job's scaling model, by default AmdahlPsetModel, and triples for it.

*output_space_generator*
	A generator. The default is output_space_generator_replace.

*output_space_generator_def*
	A function that only returns a generator, such as
	"def f(): return partial(output_space_generator_grow, num_max=8)". Unlike
	the original, colltool runs no Python: write any other as a plugin.

*generator_key*
	The name of one of the job's attributes; see *pset-jobs*(5). Of these three
	keys, the first that is given counts.

*mpi_num_procs_add*, *mpi_num_procs_sub*
	Add or remove so many, whatever the models say, at each adapt call where
	the limits allow. Both together make a replacement.

*mpi_num_procs_min*, *mpi_num_procs_max*
	Bounds on the size.

*mpi_num_procs_pref*
	Come as near to this size as the slots allow.

*priority*
	A weight for the job's gains, above 0 and up to 1000.

*input_pset_model_monitoring_0*, *monitoring_data*
	Triples *p* and *iteration_time*. Once two sizes are known, the Amdahl
	models are fitted to them.

Triples are _key_:_value_:_type_, joined by commas, as in
"t_s:1:int,t_p:300.5:float". The types are int, float, bool and string.

## Expressions

An expression is _NAME_, _NAME_(_key_=_value_, ...) or partial(_NAME_,
_key_=_value_, ...). Values are numbers, quoted texts, True, False, None (the
default), names and dictionaries. It is read, never executed, and may have 4096
bytes and 8 levels of nesting. Names of models match in any letter case.

## Scaling models

They give the speedup on _n_ processes.

*AmdahlPsetModel*(t_s=1, t_p=100)
	(t_s + t_p) / (t_s + t_p / _n_)

*InverseAmdahlPsetModel*(t_s=1, t_p=100)
	Its inverse, which favours shrinking.

*FittedPsetModel*(t_s=1, t_p=100)
	Amdahl's, fitted by least squares to the times that rank 0 spends between
	adapt calls. The parameters stand until the job has run at two sizes.

*LinearPSetModel*(a=1, b=0)
	a \* _n_ + b

*ConstantPsetModel*(speedup=1), *MCANullPSetModel*
	That constant, and 0.

The operation model *DefaultReplaceModel* values a change at the speedup after
it less that before. A job changes only for a gain, or to give way to another.

## Generators

*output_space_generator_replace*, *output_space_generator_grow* and
*output_space_generator_shrink* list the changes that a job can make. For a job
of size _c_, their keywords are:

*num_min*, *num_max*
	Bounds on the new size.

*num_delta_add*, *num_delta_sub*
	Exact counts; -1, the default, leaves one free. If one is positive, a free
	one is 0. To add: 'DOUBLE' is _c_, and 'DOUBLE_REVERSE' is half the lesser
	of num_max and num_max - _c_ + num_min. To remove: 'HALF' is _c_ / 2, and
	'HALF_REVERSE' is num_max - _c_ + num_min. A fraction matches nothing.

*power_of_two*, *factor*
	The new size must be a power of two, or _c_ times the factor.

*model*, *model_params*
	The scaling model after the change, and a dictionary of its parameters.
	Every generator takes these two.

*mapping*, *task*
	Accepted, with no effect: a slot is one process, and the launcher places it.

## Plugins

A plugin lists *colltool_pset_model* records in its *pset_models*. Each has a
name, its parameters as data, and one function: *speedup* for a scaling model,
*gain* for an operation model, or *generate* for a generator. Expressions then
name it like the bundled ones. Only *pset-run* calls them. See
_<colltool/plugin/pset.h>_ and *colltool-plugin*(3).

# RETURN VALUE

MPI_SUCCESS, or an error class, with the cause on standard error or in the log
of *pset-run*. The adapt calls give MPI_ERR_INFO_VALUE, once, for bad info, and
the job then keeps its size; and MPI_ERR_OTHER for a failed callback. A refused
or failed grow is no error. Misuse gives MPI_ERR_ARG.

# SEE ALSO

*pset-run*(1), *pset-jobs*(5)
