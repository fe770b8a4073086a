colltool-rtop(3)

# NAME

colltool-rtop - reductions and transformations of distributed vectors, fused and exact

# SYNOPSIS

*#include <RTOp.h>* for C, *#include <colltool/colltool.hpp>* for C++20. Link with
*-lcolltool*.

```
namespace rtop = colltool::rtop;
colltool::init();                    // after MPI_Init
rtop::Input x(values, offset);       // this rank's chunk
auto [xy, length, top] = rtop::run(comm, rtop::exact_dot(x, y),
                                   rtop::norm_2(x), rtop::max_index(x));

std::vector<std::complex<float>> u, v;
std::complex<double> uv = rtop::run(comm, rtop::typed::dot(u, v));
```

# DESCRIPTION

An _operator_ reads chunks of input vectors, may write chunks of target vectors,
and may accumulate into a _reduction object_. A _step_ is an operator with its
vectors. Steps given together are _fused_: they share one pass over the data and
one allreduce. The allreduce follows colltool's rules; without *colltool_init*()
or *colltool run* the host MPI serves it.

Elements are doubles, and in C++ also floats or complex numbers. Indexes have 64
bits and start at 1; 0 means none. In a chunk, element _global_offset_ + k is
_values_[_values_stride_ \* (k - 1)], for k
from 1 to _sub_dim_. Strides may be negative, and zero for an input. A chunk may
be empty. The chunks of one step have the same offset and length.

Fused steps act as if run one after another. A target may share elements with
other vectors at the same position k, as when it is also an input. If it shares
one at different positions, as with a shifted or reversed view of itself, then
within a step that is an error, and between steps each takes a pass of its own.

# REDUCTIONS

The result is the first value and the first index of the reduction object. The
inputs are x, or those in brackets. A _bound_ is one value, an _index_ one index.

[[ *Name*
:[ *Result*
:[ *No elements*
|  sum, dot (x, y)
:  the sum of x; of x y
:  0
|  exact_sum, exact_dot (x, y)
:  the same, correctly rounded
:  0
|  norm_1, norm_2, norm_inf
:  the norms
:  0
|  weighted_norm_2 (w, x)
:  the root of the sum of w x x
:  0
|  min, max
:  the least; the greatest
:  +inf; -inf
|  min_index, max_index
:  the same, with its index
:  +inf; -inf, at 0
|  min_index_above, max_index_below
:  the same among the elements strictly beyond _bound_
:  +inf; -inf, at 0
|  max_abs_index
:  the signed element of largest magnitude, with its index
:  0 at 0
|  count_nonzeros, count_nan_inf
:  the count, as an index
:  0
|  find_nan_inf
:  the first NaN or infinity, with its index
:  0 at 0
|  get_element
:  the element at _index_, with its index
:  0 at 0
|  max_step (x, d)
:  the least (_bound_ - x) / d that is not negative, where d is not 0
:  +inf

The last column also holds when no element qualifies, so an _index_ out of range
gives index 0.

*NaN* is never skipped. It makes any sum, norm, extreme or step NaN, and the
searches give the first NaN with its index, whatever the bound. It counts as
nonzero. A negative weight gives NaN. A NaN _bound_ excludes no element from a
search.

*Infinities* are ordinary elements in searches, and make a norm infinite. Sums
follow IEEE 754: opposite infinities give NaN, as does an infinity times a zero
factor or weight. In max_step an infinite distance with an infinite d of the same
sign gives NaN.

*Ties* go to the lowest index. For min and max, -0 is below +0; for the
searches they tie.

The 2-norms overflow or underflow only if the result does. Like sum, dot and
norm_1 they round along the way, so their last bits depend on the partition, the
strides, the steps fused with them, the algorithm and the processor. All other
results depend on none of these, but for the sign and payload of a NaN.

A program that traps floating-point exceptions may get a trap although the result
is sound: from a NaN or an infinity among the elements, and from a square,
product or step that overflows or underflows on the way.

## Exact sums

exact_sum and exact_dot add with no error, and round once, to nearest with ties
to even. Terms and products may cancel, overflow or be subnormal. An exact zero
is +0, and a total beyond the doubles is an infinity. The rounding mode and
flushing to zero have no effect. They are fastest where neighbouring terms span
fewer than about a hundred decades.

The object holds the rounded result as its value. Its first index has a bit each
for +inf (1), -inf (2) and NaN (4) among the terms. The other indexes are the
total as a two's complement integer, lowest first: 34 in units of 2^-1074 for
exact_sum, 67 in units of 2^-2148 for exact_dot.

# TRANSFORMATIONS

Each has the one target z, and leaves an empty one alone. Parameters are values,
but for _index_.

[[ *Name*
:[ *Parameters*
:[ *Inputs*
:[ *New z*
|  assign_scalar
:  a
:  none
:  a
|  assign
:  none
:  x
:  x
|  set_element
:  a, _index_
:  none
:  a, at _index_ only
|  add_scalar, scale
:  a
:  none
:  z + a; a z
|  axpy
:  a
:  x
:  z + a x
|  linear_combination
:  b, a1 ... an
:  x1 ... xn
:  b z + a1 x1 + ... + an xn
|  multiply, divide
:  none
:  x, y
:  x y; x / y
|  abs, reciprocal
:  none
:  x
:  the magnitude of x; 1 / x
|  clamp
:  lower, upper
:  none
:  min(max(z, lower), upper)
|  clamp_between
:  none
:  lower, upper
:  the same

Each operation rounds by IEEE 754, from left to right and with no fused
multiply-add, so NaN and infinities spread as usual and results depend on
neither partition nor processor. There is one exception: with b = 0,
linear_combination ignores the old z. Clamping gives NaN if z or a bound is NaN.

# THE C++ INTERFACE

All is in *colltool::rtop*. A failure throws *colltool::Exception*, whose *code*()
is one of those under ERRORS. *check*(_code_) does so for a function of _RTOp.h_.

*Input*, *Target*
	A view of a chunk, from (_container_, _offset_ = 0) or (_pointer_, _size_,
	_offset_ = 0, _stride_ = 1). A container has *size*() elements in a row at
	*data*(). Give the offset wherever indexes matter. Views and steps own no
	elements, so the vectors must last until the step has run.

_name_(_parameters_, _inputs_, _target_)
	A step of each operator above, as in *axpy*(a, x, z). The terms of a linear
	combination are pairs: *linear_combination*(b, {{a1, x1}, {a2, x2}}, z).
	Results are *double*, *Index*, or *Located* with _value_ and _index_.

*step*(_operator_, _inputs_, _targets_)
	A step of your own operator.

*run*(_comm_, _steps_...)
	Returns the result of the only reducing step, or a tuple of several.

*start*(_comm_, _steps_...)
	The same without blocking. It returns a *Pending*, whose *test*() tells
	whether *wait*() would return at once with the results. Its destructor waits.

## Float and complex elements

*typed::*_name_ is the step _name_ for vectors of *float*, *double* or
*std::complex* of either, as in *typed::axpy*(a, x, z). The vectors of a step have
one type of element. Their views are *InputOf*<T> and *TargetOf*<T>, with strides
in elements. Steps of different types fuse. After *namespace rtop =
colltool::rtop::typed;* all of this interface takes any elements under its plain
names.

Parameters, results and all arithmetic have double precision, so *exact_sum* of
floats is a correctly rounded double. A new element of a target is rounded to
float once, at the end.

For complex elements:

- Sums and the parameters a and b are *std::complex<double>*, and a found element
  is a *LocatedComplex*. Each part of an exact sum is correctly rounded.
- dot and exact_dot conjugate x.
- Norms, abs and max_abs_index use the modulus, which is NaN if either part is.
  The weights of weighted_norm_2 and the target of abs are real.
- Products and quotients are those of *std::complex*, whose last bits in a
  quotient may depend on the processor.
- The extremes, the bounded searches, max_step and the clamps need an order, and
  do not compile.

The steps find their operators through *colltool_rtop_lookup_typed*; the registry
has those for doubles.

## Your own operator

```
struct MeanAbove {
  static constexpr const char* name = "mean_above";
  double bound;                      // members are the parameters
  struct State {
    double total;
    rtop::Index count;
    double result() const { return total / count; }   // optional
  };
  static State identity() { return {0, 0}; }
  void accumulate(State& state, rtop::Index index, double x) const {
    if (x > bound) merge({x, 1}, state);
  }
  static void merge(const State& in, State& inout) {
    inout = {in.total + inout.total, in.count + inout.count};
  }
};
double mean = rtop::run(comm, rtop::step(MeanAbove{0.5}, x));
```

After the index, *accumulate* takes a *double* for each input and then a
*double&* for each target. Any of them may be *float* or *std::complex* instead. A
pure transformation has only *transform*, which
takes the same without the state. To run your own loop, define instead
*apply_chunk*(State&, const Chunk&), again without the state for a
transformation, and the constants *inputs* and *targets*. A *Chunk* has the
_offset_, the _size_, and the arrays _inputs_ and _targets_ of C sub-vectors.
For other elements take a *ChunkOf*<T>.

*identity* and *merge* are static, so a parameter that merging needs goes into the
state. *merge* must be associative; _in_ comes from the lower ranks. Declare the constant
*commutative* if the order changes no bit, which allows more algorithms, and
*coord_invariant* if indexes play no part.

The state and the operator must be trivially copyable. Their packing is derived:
leading doubles are values, the *Index* members after them are indexes, and all
the rest travels as chars, as does the whole of a type beyond 8 KiB. A step holds
its state, usually on the stack. *table*<Op> is the operator's table for the C
interface.

# THE C INTERFACE

_RTOp.h_ has the signatures. Functions return 0 or a code.

```
struct RTOp_RTOp op;
RTOp_ReductTarget object;
RTOp_Server_construct_op("max_index", 0, NULL, 0, NULL, 0, NULL, &op);
RTOp_reduct_obj_create(&op, &object);
struct RTOp_SubVector x = {offset, length, values, 1};
colltool_rtop_step step = {&op, 1, &x, 0, NULL, object};
colltool_rtop_apply(1, &step, comm);
RTOp_extract_reduct_obj_state(&op, object, 1, &value, 1, &index, 0, NULL);
RTOp_reduct_obj_free(&op, &object);
RTOp_free_op(&op);
```

## Distributed vectors

*colltool_rtop_apply*
	Collective. Runs the steps, and merges the results of all ranks into each
	step's object; reinitialise an object before using it afresh. If no step
	reduces, or with MPI_COMM_NULL, it sends nothing.

*colltool_rtop_iapply*, *colltool_rtop_test*, *colltool_rtop_wait*
	The same without blocking. The vectors are free at once; parameters and
	reduction objects must last until the request is finished.

*colltool_rtop_allreduce*
	Replaces each object by the merge of all ranks' objects. It serves ranks that
	own many chunks, and have called *RTOp_apply_op* on each.

All ranks give the same reducing operators in the same order. If there are any,
wrong vectors or a failing operator on one rank give every rank the same code,
and leave the objects unchanged. A rank with wrong vectors changes no target, but
the others do. Differing operators are detected if their objects have the same
total size and they are equally commutative; otherwise the call is erroneous,
like a collective with differing counts.

## Operators and objects

*RTOp_apply_op*, *RTOp_reduce_reduct_objs*
	Handle one chunk; merge two objects. Both are local.

*RTOp_reduct_obj_create*, *RTOp_reduct_obj_reinit*, *RTOp_reduct_obj_free*
	The life of a reduction object, which starts as the identity.

*RTOp_get_reduct_type_num_entries*, *RTOp_extract_reduct_obj_state*, *RTOp_load_reduct_obj_state*
	An object's state as arrays of values, indexes and chars.

*RTOp_get_op_type_num_entries*, *RTOp_extract_op_state*, *RTOp_load_op_state*, *RTOp_free_op*
	The same for an operator's parameters.

*RTOp_get_op_name*, *RTOp_coord_invariant*, *RTOp_error_string*
	Queries.

To write an operator in C, fill a *struct RTOp_RTOp_vtbl_t*, with zero in the
members that you do not use. If its state is just
values, indexes and chars in a row, the type table needs only its first
function. An operator's functions may run on colltool's progress thread, must
call no MPI, and may be called on any part of a chunk, an empty one too. An array
of no vectors is null. If the reduction object has no entries, it may be null, and
the operator is a pure transformation.

## The registry

Each process has one, which starts with the operators above and has no limit on
entries. Names have 1 to 50 characters. Any thread may use it.

*RTOp_Server_add_op_name_vtbl*
	Adds a table. Adding the same one again does nothing.

*RTOp_Server_construct_op*
	Makes an operator from its name and parameters.

*RTOp_Server_lookup_vtbl*, *RTOp_Server_lookup_op_name*, *RTOp_Server_dump*
	Find a table; find its name; print all names.

## The packed form

With V values, I indexes and C chars, a packed object has 24 + 8 V + 8 I + C
bytes: V, I and C as doubles, then the values, the indexes and the chars. A
single object needs no padding. In an array each starts at a multiple of 8
bytes from the first, which is the extent of the matching MPI struct datatype.
*RTOp_get_reduct_ext_size* gives size and extent.

*RTOp_extract_reduct_obj_ext_state* packs an object, and
*RTOp_load_reduct_obj_ext_state* unpacks one. *RTOp_get_reduct_op* gives a
callback for *MPI_Op_create*, to use with a datatype of one whole object and any
count. For an operator written in C, a callback is one call of
*RTOp_reduce_reduct_objs_ext*.

Counts that are not the operator's are refused, and nothing after them is read.
A callback cannot return a code, so it leaves such counts in the result, and
unpacking fails. It stops where both operands have wrong counts; so if one
object of an array fails, discard the array.

# THE ORIGINAL C INTERFACE

Operators and callers written for the C interface of RTOp, as in MOOCHO, compile
unchanged: build with *mpicc* and link with *-lcolltool*. Its operators
(such as RTOp_ROp_sum) are not included; compile those that you use.

_RTOp.h_ brings in _assert.h_, and defines *CALL_API*, *RTOp_USE_MPI*,
*RTOp_NUM_DATA_TYPES*, *RTOp_MAX_REDUCT_TRANS_OP_CLASS_NAME* and the MPI datatypes
*RTOpMPI_VALUE_TYPE*, *RTOpMPI_INDEX_TYPE* and *RTOpMPI_CHAR_TYPE*. _RTOpToMPI.h_,
_RTOp_apply_op_mpi.h_, _RTOp_apply_op_serial.h_, _RTOp_MPI_config.h_,
_RTOp_config.h_ and _RTOp_mpi.h_ all lead to it.

## Applying an operator

*RTOp_sub_vector*, *RTOp_mutable_sub_vector*, *RTOp_sub_vector_null*, *RTOp_mutable_sub_vector_null*
	Fill in a chunk, or make it empty.

*RTOp_MPI_apply_op*
	Collective. Applies an operator to each of several columns, with one allreduce
	for all. The results are merged into the objects of the root, or of all ranks
	if the root is negative. Other ranks need no objects. A rank without elements
	gives null for both arrays of vectors, and the operator is not called there.
	With MPI_COMM_NULL it is local.

*RTOp_apply_op_mpi*, *RTOp_apply_op_serial*
	The same from pointers and strides, for all ranks or for one process. They
	select _sub_dim_ elements from _first_ele_ on, or all from there if _sub_dim_
	is 0. The operator sees the first as element _global_offset_ + 1. A range beyond
	the vector is refused.

*RTOp_parallel_calc_overlap*, in _RTOp_parallel_helpers.h_
	Which of a rank's elements such a range selects: the first, counted from 1 among
	the rank's own; how many; and the _global_offset_ of their chunk. All three are 0
	if there are none, or if the range is one to refuse. This is the 1-based form;
	later versions of the original count from 0.

*RTOp_MPI_type_signature*
	The arguments of *MPI_Type_create_struct* for one packed object.

## Parts for operators

Each has a header of its name, such as _RTOp_obj_value_vtbl.h_, unless another is
given.

*RTOp_obj_null_vtbl*, *RTOp_obj_value_vtbl*, *RTOp_obj_index_vtbl*, *RTOp_obj_value_index_vtbl*, *RTOp_obj_value_value_vtbl*
	Types for parameters and objects, which start as zero: nothing, a value, an
	index, a *struct RTOp_value_index_type*, a *struct RTOp_value_value_type*.

*RTOp_obj_values_vtbl*
	A row of values. The operator's parameters start with its length, as an index.

*RTOp_obj_free_free*
	Frees an object that came from *malloc*(3).

*RTOp_reduct_sum_value*, *RTOp_reduct_max_value*, *RTOp_reduct_min_value*, *RTOp_reduct_sum_values*
	Merges. Their callbacks come from *RTOp_get_reduct_sum_value_op*,
	*RTOp_get_reduct_max_value_op*, *RTOp_get_reduct_min_value_op* and
	*RTOp_get_reduct_sum_values_op*, in the same headers.

*INSERT_GET_REDUCT_OP_FUNCS*, in _RTOp_get_reduct_op.hpp_
	Defines the callback for an object that is a struct.

*RTOp_sparse_sub_vector*, *RTOp_sparse_sub_vector_null*, *RTOp_sparse_sub_vector_from_dense*, in _RTOp_SparseSubVector.h_
	Fill in a sparse chunk, for use as a parameter.

*RTOp_is_nan*, *RTOp_is_inf*, *RTOp_is_nan_inf*, in _check_nan_inf.h_
	Whether a value is NaN, infinite, or either. The variables *RTOp_pos_inf*,
	*RTOp_neg_inf*, *RTOp_pos_nan* and *RTOp_neg_nan* hold such values.

## Differences

- *RTOpMPI_INDEX_TYPE* has the 64 bits of an index, and packed objects in an array
  are padded.
- The drivers merge with the operator's _reduce_reduct_objs_, in the order of the
  ranks, and need no callback.
- A NaN in either operand makes the greatest or least value NaN.
- *RTOp_coord_invariant* gives 0 unless the table says otherwise.
- *RTOp_free_op* also forgets the table, so free the reduction objects first.
- *RTOp_MPI_apply_op_print_timings* has no effect; use *colltool run --report*.

# ERRORS

*RTOp_ERR_INVALID_USAGE* (-1)
	A null pointer, a negative offset or length, a target with stride 0, an
	incomplete table, a root or range that does not exist.

*RTOp_ERR_INVALID_NUM_VECS* (-2)
	The wrong number of inputs.

*RTOp_ERR_INVALID_NUM_TARG_VECS* (-3)
	The wrong number of targets.

*RTOp_ERR_INCOMPATIBLE_VECS* (-5)
	Unequal offsets or lengths, or a target that overlaps another vector of its step at different positions.

*RTOp_SERVER_INCOMPATIBLE_OPS* (-6)
	Another operator has the name.

*RTOp_SERVER_OP_NAME_TOO_LONG* (-7)
	More than 50 characters.

*RTOp_SERVER_UNKNOWN_OP* (-8)
	No such name or table.

*RTOp_ERR_INVALID_COUNTS* (-9)
	Counts that are negative, fractional, NaN or not the operator's.

*RTOp_ERR_NO_MEMORY* (-10)
	Out of memory.

*RTOp_ERR_OPERATOR_FAILED* (-11)
	An operator threw an exception. One of colltool's own gives its code instead.

*RTOp_ERR_RANKS_DISAGREE* (-12)
	The ranks gave different operators.

*RTOp_ERR_MPI* (-13)
	The allreduce failed.

# EXAMPLE

_apps/examples/cg_ in the source is conjugate gradients with one fused reduction
an iteration. With *--exact* its output is the same on any number of ranks.

# SEE ALSO

*colltool*(3), *colltool-cxx*(3), *colltool*(7)
