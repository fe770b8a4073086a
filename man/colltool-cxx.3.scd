colltool-cxx(3)

# NAME

colltool-cxx - colltool's collectives for C++20

# SYNOPSIS

```
#include <colltool/colltool.hpp>

colltool::init();  // after MPI_Init
std::vector<double> part(100), sums(100);
colltool::allreduce(part, sums, MPI_SUM, comm);

double norm = 1;
colltool::Request request = colltool::iallreduce(colltool::in_place, norm, MPI_MAX, comm);
request.wait();
```

# DESCRIPTION

A header-only wrapper around *colltool*(3), in namespace *colltool*. It takes counts and datatypes from the
buffers, and checks that they fit together. The same header has the operators of *colltool-rtop*(3). Include no
header from a folder below _colltool/_; those are its parts, and may move.

# COLLECTIVES

Each _name_ blocks. *i*_name_ takes the same arguments and returns a started *Request*; _name_*\_init* returns a
persistent one.

```
barrier(comm)
bcast(Output buffer, root, comm)
reduce(Input, Output, op, root, comm)
allreduce, scan, exscan, reduce_scatter_block(Input, Output, op, comm)
reduce_scatter(Input, Output, span<const MPI_Count> counts, op, comm)
gather, scatter(Input, Output, root, comm)
allgather, alltoall(Input, Output, comm)
gatherv(Input, Output, Blocks, root, comm)
scatterv(Input, Blocks, Output, root, comm)
allgatherv(Input, Output, Blocks, comm)
alltoallv(Input, Blocks, Output, Blocks, comm)
alltoallw(const void*, TypedBlocks, void*, TypedBlocks, comm)
```

Pass whole buffers: the *Output* of *allgather* has the elements of all ranks. Where MPI ignores an argument, as
away from the root or for rank 0's result of *exscan*, pass *{}*. For intercommunicators and the neighborhood
collectives use the C interface.

# BUFFERS

*Input* and *Output* refer to memory and own none. They are made from:

- a vector, array, span or other contiguous range, but no temporary that owns its elements;
- one variable;
- *{*_pointer_*,* _count_*,* _datatype_*}*, for any MPI datatype;
- *in_place*, where MPI allows *MPI_IN_PLACE*.

Elements are integers, floating-point or complex numbers, *bool* or *std::byte*. For another type, specialise
*Datatype<T>* with a static *get()* that returns its *MPI_Datatype*.

*Blocks* has the spans *counts* and *offsets*, in elements, with an entry for each rank. *TypedBlocks* adds
*types*, and its offsets are in bytes. Buffers and lists must outlive the request that uses them.

# REQUESTS

A *Request* can be moved but not copied. It has *wait()*, *test()*, and *start()* for a persistent one.
*release()* hands its *colltool_request* to the C interface.

Destroying it, or assigning to it, waits for an unfinished operation and frees a persistent one; an error is then
not thrown. After *MPI_Finalize* it does nothing.

# ERRORS

*Exception* is a *std::runtime_error* whose *code()* is an MPI error code. It is thrown before anything is sent
if this rank's buffers do not fit together, a *Blocks* entry lies outside its buffer, or *in_place* is out of place.
The other ranks do not learn of that, so a program that catches it should abort. Other errors go to the
communicator's error handler, and are thrown if that returns, as *MPI_ERRORS_RETURN* does.

*check(*_code_*)* throws for the failure of any MPI or colltool function.

# SEE ALSO

*colltool*(3), *colltool-rtop*(3)
