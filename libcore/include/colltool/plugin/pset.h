/* PSet models: they rate or propose job sizes for the scheduler of pset-run. See dyn_psets(3).
 *
 * All functions are pure: they keep no state, and the pointers they get last only for the call. */
#ifndef COLLTOOL_PLUGIN_PSET_H
#define COLLTOOL_PLUGIN_PSET_H

#include <stddef.h>
#include <stdint.h>

/* A keyword of an expression, such as t_s in "AmdahlPsetModel(t_s=2)". True and False are 1 and 0. */
typedef struct colltool_pset_parameter {
  size_t size;
  const char* name;
  const char* summary;
  double default_value, min_value, max_value; /* the bounds are inclusive */
  int32_t is_whole;                           /* fractions are refused */
  const char* const* words; /* NULL, or the texts allowed besides numbers, ending with NULL; "*" is any */
} colltool_pset_parameter;

/* This and the sample come in arrays, so their layouts are final. Further facts would come as further
 * arrays at the end of the query. */
typedef struct colltool_pset_value {
  double number;    /* the default, where a word was given */
  const char* word; /* NULL unless a word was given; spelt as declared, or for "*" as given */
} colltool_pset_value;

/* The mean time of one iteration at one size. */
typedef struct colltool_pset_sample {
  double seconds;
  int32_t ranks;
  int32_t is_reported; /* by the program, in its info; otherwise measured between adapt calls */
} colltool_pset_sample;

typedef struct colltool_pset_query {
  size_t size;
  const colltool_pset_value* values; /* one for each declared parameter, in their order */
  int32_t ranks;                     /* the job's present size */
  int32_t max_ranks;                 /* no larger size can be granted */
  const colltool_pset_sample* samples;
  size_t sample_count;
} colltool_pset_query;

/* Offers to add and to remove so many processes in one step. */
typedef void (*colltool_pset_offer)(void* sink, int32_t add, int32_t remove);

/* Set exactly one of the three functions. Expressions match `name` in any letter case. */
typedef struct colltool_pset_model {
  size_t size;
  const char* name;
  const char* summary;
  const colltool_pset_parameter* const* parameters; /* NULL, or ends with NULL */
  /* A scaling model: how well the job runs on `ranks` processes. Higher is better. */
  double (*speedup)(const colltool_pset_query* query, int32_t ranks);
  /* An operation model: what a change is worth, given the speedups before and after it. */
  double (*gain)(const colltool_pset_query* query, int32_t add, int32_t remove, double before, double after);
  /* A generator: calls `offer` with `sink` for each change that the job can make. The scheduler drops
   * those that change nothing, keep no process or exceed a limit. */
  void (*generate)(const colltool_pset_query* query, colltool_pset_offer offer, void* sink);
} colltool_pset_model;

#endif
