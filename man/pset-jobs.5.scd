pset-jobs(5)

# NAME

pset-jobs - job files for pset-run

# DESCRIPTION

A job file is YAML. It lists jobs that *pset-run --jobs* runs on a fixed number
of slots; a slot holds one working rank.

```
version: 1
slots: 16
jobs:
  - name: solver
    command: [./solver, --steps, 1000]
    ranks: 4
    max: 16
    model: AmdahlPsetModel(t_s=1, t_p=300)
    generator: partial(output_space_generator_replace, power_of_two=True)
  - command: [./analysis]
    ranks: 8
    arrival: 60
```

In _share/colltool/jobs_, _mix.yaml_ has malleable jobs and _queue.yaml_ rigid
ones for backfilling. Both run on any machine.

# KEYS OF THE FILE

*version*
	1, which is also the default.

*slots*
	1 to 4096. It may be left to *--slots* or to the Slurm allocation.

*policy*
	The scheduling policy, by default gain; see *pset-run*(1).

*jobs*
	A list of 1 to 1024 jobs.

# KEYS OF A JOB

Only *command* is required.

*command*
	A list of the program and its arguments; no shell reads it. A path is
	relative to the job file. A bare name is looked up in PATH, and then among
	colltool's examples. Jobs run in the folder of *pset-run*.

*name*
	Unique, and at most 64 bytes. The default is job1, job2 and so on.

*ranks*
	The size at which it starts. The default is 1.

*min*, *max*
	Bounds on its size. The defaults are 1 and *ranks*, so a job grows only if
	it has a *max*.

*spares*
	Sleeping processes for the pool back end. The default is *max* - *ranks*.
	Give more to a job that will shrink and grow again, unless its processes
	return to the pool; see *dyn_psets*(3).

*arrival*
	Seconds after the start at which it begins to wait for slots. The default
	is 0.

*estimate*
	The seconds that it is expected to run, from 0.001 to 10000000, for policies
	such as backfill. It is no time limit.

*priority*
	A weight for its gains, from 0.001 to 1000. The default is 1.

*model*
	A scaling model; see *dyn_psets*(3).

*generator*
	A generator, which says what sizes it can take.

*attributes*
	Up to 16 generators by name, of which the program picks one with the info
	key *generator_key*.

The program's info overrides *priority*, *model* and *generator*, and can narrow
the bounds. A job with no model, no generator and no info keeps its size, so
any MPI program can be a job.

Within \[...] or {...}, put quotes around an expression that holds a comma.

# ERRORS

A fault is reported as _FILE_:_LINE_:_COLUMN_ before any job starts. Unknown and
repeated keys are faults. A file may have at most 1 MiB, and a command 1024
words and 64 KiB.

# SEE ALSO

*pset-run*(1), *dyn_psets*(3)
