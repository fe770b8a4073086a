colltool-deployment(7)

# NAME

colltool-deployment - installing colltool on a site, and using it with launchers, profilers and other MPIs

# INSTALLING

```
cmake -S . -B build -DBUILD_TESTING=OFF && cmake --build build
cmake --install build --prefix /opt/colltool
cd build && cpack
```

The prefix may be moved afterwards, and needs no variable set. It must have the same path on all nodes. The
libraries that it was built with, such as those of a conda environment, must stay where they are. *cpack* makes
a tarball, and a .deb if the MPI is Debian's. *-DMPI_C_COMPILER=*_MPICC_ chooses the default MPI, and
*-DMPIEXEC_EXECUTABLE=*_PROGRAM_ the launcher that *-n* starts for it.

The man pages need *scdoc*, which conda-forge lacks. Without it their sources, which read as plain text, are
installed in _share/doc/colltool/man_.

Other projects link *colltool::colltool* after *find_package(colltool)* or FetchContent, or give the output of
*pkg-config --cflags --libs colltool* to *mpicc*. A fetched colltool has the project's build type, and is
optimised if there is none.

# MODULES

```
colltool env --format modulefile --no-preload > modulefiles/colltool
colltool env --format modulefile > modulefiles/colltool-on
```

The first module offers the commands. The second also serves every MPI program that starts while it is loaded.
See *colltool-env*(1).

# SITE RULES

_etc/colltool/rules.yaml_ under the prefix (_/etc/colltool/rules.yaml_ if that is _/usr_) applies to every job.
A user's rules come before it, and the shipped defaults after it. Write it with *colltool-tune*(1) on a compute
node. Where partitions differ, give each its own file through *COLLTOOL_SITE_RULES*. See *colltool-rules*(5).

# A REPORT FOR EVERY JOB

Add this to the module that preloads colltool, with a folder that all users may write to:

```
setenv COLLTOOL_REPORT_FILE /var/spool/colltool/%j-%p.json
```

Each report names its program, MPI, hosts, date and job; see *colltool-report*(1). Install elfutils' _libdw_ on the
compute nodes to have call sites by name. A job that is killed leaves no report.

# LAUNCHERS

Without *-n*, *colltool run* replaces itself by the program, so it works under any launcher:

```
srun -n 256 colltool run --report -- ./app
colltool run -n 256 --launcher srun --launcher-args '--mpi=pmi2' -- ./app
```

All ranks of a job must run with colltool, and with the same settings and plugins. *srun* and MPICH's *mpiexec*
pass the environment on. Open MPI's passes it to other nodes only with *-x* _NAME_, which *-n* adds for the
settings; after *colltool env*, add *-x LD_PRELOAD* yourself.

With *-n* and no *--launcher*, the launcher is the *mpiexec* installed with the MPI library that the program
links, directly or through other libraries. A script counts as its interpreter, and Python as its mpi4py or its
conda or virtual environment. If the program shows no MPI, as with a shell script or *taskset*, the launcher is
that of the default MPI. The program is never run to find out.

# SEVERAL MPI LIBRARIES

An installation has a core for each ABI whose headers the build found, and takes the one for the library that the
program loads, however late. *colltool --version* lists them.

*The MPICH family*
	MPICH, MVAPICH, Intel MPI and Cray MPICH, known by their version texts. Tested with MPICH 4.0 and 5
	and with Intel MPI.

*Open MPI*
	Tested with 4.1 and 5. Release 6 is provided for from its source, and tested only with a stand-in for
	its Fortran library. Release 5.0 can crash in a nonblocking file call while another thread is inside MPI. Under
	MPI_THREAD_MULTIPLE ours is, when a nonblocking collective spans nodes; *--mca disable nonblocking* prevents that.

*The standard ABI of MPI 5*
	Programs that link _libmpi_abi_. Tested with MPICH 5.

The headers of any one release serve all libraries of that ABI. The build looks at *mpicc*, *mpicc.mpich*,
*mpicc.openmpi* and *mpicc_abi* in PATH, and in the folders of Red Hat's and SUSE's packages, unless
*-DCOLLTOOL_FIND_MPIS=OFF*. It installs no MPI beside one that is there. Name more wrappers like this; only their
headers are read, so they need not stay:

```
cmake -S . -B build -DCOLLTOOL_MPI_COMPILERS='/opt/openmpi/bin/mpicc;/opt/mpich5/bin/mpicc_abi'
```

A program whose ABI has no core gets one warning and runs without colltool. One that links MPI statically cannot be
served. *colltool-doctor*(1) tells both.

The same _libcolltool.so_ and headers suit every MPI. The commands that need ranks use the MPI of their launcher, so
choose one with *--launcher*. For the standard ABI, also name _libmpi_abi_ in *LD_PRELOAD*.

The preload exports functions that an older MPI lacks. A program that probes for one by a weak reference, as mpi4py
does, finds only what its MPI has. One that probes with *dlsym* finds the preload's. There a large-count function
such as *MPI_Bcast_c* calls the int form, and a count or displacement beyond an int gives a message and
MPI_ERR_COUNT; a persistent collective is found under the prefix MPI\_ or MPIX\_; any other gives a message and an
error code.

Fortran programs are served with *mpif.h*, *use mpi* and *use mpi_f08*, under any name mangling, also in one job with
C ranks. MPI's Fortran library must be a shared one, and loaded by the time that MPI starts. If it is loaded later,
some of its collectives (with Open MPI, all) go to the host MPI, and must not meet calls made from C on other ranks.

colltool builds for x86-64 and aarch64. On aarch64 only its kernels and shared memory have been tested, under
emulation, which does not show faults of memory ordering.

# BESIDE A PROFILER

Other PMPI tools intercept the same names, so the order in *LD_PRELOAD* matters. *colltool run* puts colltool
first and keeps the rest:

```
mpiexec -n 4 env LD_PRELOAD=/path/libprofiler.so colltool run --report -- ./app
```

The profiler then sees *MPI_Init*, *MPI_Finalize*, point-to-point calls and the collectives left to *native*.
It sees neither the collectives that colltool serves, which *--report* times, nor colltool's own messages, nor
all of the waits and tests that involve one of colltool's requests. With more ranks than processors it also misses blocking sends, receives and waits, which colltool replaces by ones
that yield.

A profiler that comes first, or is linked statically into the program, calls the host MPI directly. Results stay
right, but colltool serves none of the collectives that the profiler wraps. It still serves the others, since it
also intercepts the PMPI\_ names that start and end MPI, and those of the calls on requests.

# SERIAL LIBRARIES WITH MPI STUBS

A library that brings its own *MPI_Init* and the like keeps them, with no warning, also when another module of the
process uses a real MPI. A real MPI is one that has *PMPI_Get_library_version*.

The preload tells such modules apart by the address that a call returns to. That can fail in one case: two modules
with different definitions are loaded with RTLD_NOW and no MPI call in between, and the next such call is a tail
call. It may then go to the other module's definition. *-fno-optimize-sibling-calls* avoids that.

# SANITIZERS

Programs built with *-fsanitize=address* or *thread* are served. *colltool run* and *colltool env* put
*verify_asan_link_order=0:intercept_tls_get_addr=0* first in *ASAN_OPTIONS*;
do that yourself if you set *LD_PRELOAD* by hand.

# SEE ALSO

*colltool*(1), *colltool-run*(1), *colltool-env*(1), *colltool*(7)
