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
a tarball, and a .deb if the MPI is Debian's. *-DMPI_C_COMPILER=*_MPICC_ chooses the MPI, and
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
that of colltool's own MPI. The program is never run to find out.

# OTHER MPI LIBRARIES

A build serves one family, which *colltool --version* shows.

*The MPICH family*
	One build serves all libraries with MPICH's ABI. It is tested with MPICH 4.0 and 5 and with Intel MPI.

*Open MPI*
	It needs a build of its own; in _environment.yml_, write *openmpi* for *mpich*. It has no extended
	generalized requests, so *MPI_Iallreduce* and the other nonblocking calls stay with it; those of
	*colltool*(3) are served.

A program of the other family, one built for the standard ABI of MPI 5 (_libmpi_abi_), or one whose MPI is of
neither family gets one warning and runs without colltool. MPICH's family is known by its version text: MPICH,
MVAPICH, Intel(R) MPI or CRAY MPICH. A program that links MPI statically cannot be served.

A program that probes for a large-count function such as *MPI_Bcast_c*, as mpi4py does, finds the preload's. If the
MPI lacks it, as Open MPI 5 does, the preload calls the int form. A count or displacement beyond an int then gives
a message and MPI_ERR_COUNT.

Fortran programs are served with *mpif.h*, *use mpi* and *use mpi_f08*, also in one job with C ranks. MPI's
Fortran library must be a shared one, and loaded by the time that MPI starts. If it is loaded later, some of
its calls (with Open MPI, all) go to the host MPI, and must not meet calls made from C on other ranks.

# BESIDE A PROFILER

Other PMPI tools intercept the same names, so the order in *LD_PRELOAD* matters. *colltool run* puts colltool
first and keeps the rest:

```
mpiexec -n 4 env LD_PRELOAD=/path/libprofiler.so colltool run --report -- ./app
```

The profiler then sees *MPI_Init*, *MPI_Finalize*, point-to-point calls and the collectives left to *native*.
It sees neither the collectives that colltool serves, which *--report* times, nor colltool's own messages. With
more ranks than processors it also misses blocking sends, receives and waits, which colltool replaces by ones
that yield.

A profiler that comes first, or is linked statically into the program, calls the host MPI directly. Results stay
right, but colltool serves none of the collectives that the profiler wraps. It still serves the others, since it
also intercepts *PMPI_Init* and *PMPI_Init_thread*.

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
